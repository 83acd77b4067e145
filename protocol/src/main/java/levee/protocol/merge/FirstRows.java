package levee.protocol.merge;

import levee.protocol.result.Heading;
import levee.protocol.result.ReplyWriter;
import levee.protocol.ttb.TermReader;

/** Passes rows on in the order of the scan, up to a limit. */
record FirstRows(long limit, ReplyWriter out) implements Merger {
  @Override
  public void onRow(Heading heading, TermReader row) {
    if (!satisfied()) {
      out.onRow(heading, row);
    }
  }

  @Override
  public boolean satisfied() {
    return out.rows() >= limit;
  }

  @Override
  public void finish() {}
}
