package levee.protocol.merge;

import levee.protocol.result.Heading;
import levee.protocol.result.ReplyWriter;
import levee.protocol.ttb.TermReader;

/** Passes rows on in the order of the scan, from an offset and up to a limit. */
final class FirstRows implements Merger {
  private final long offset;
  private final long limit;
  private final ReplyWriter out;
  private long arrivals;

  FirstRows(long offset, long limit, ReplyWriter out) {
    this.offset = offset;
    this.limit = limit;
    this.out = out;
  }

  @Override
  public void onRow(Heading heading, TermReader row) {
    if (arrivals++ >= offset && !satisfied()) {
      out.onRow(heading, row);
    }
  }

  @Override
  public boolean satisfied() {
    return out.rows() >= limit;
  }

  @Override
  public long rowsMatched() {
    return arrivals;
  }

  @Override
  public void finish() {}
}
