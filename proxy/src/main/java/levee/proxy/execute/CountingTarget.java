package levee.proxy.execute;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import levee.protocol.result.Heading;
import levee.protocol.result.RowStream;
import levee.protocol.sql.RowFilter;
import levee.protocol.sql.Scan;
import levee.protocol.ttb.Term;
import levee.protocol.ttb.TermException;
import levee.protocol.ttb.TermReader;
import levee.protocol.wire.Cells;
import levee.protocol.wire.MalformedFrameException;
import levee.protocol.wire.ReplySummary;
import levee.proxy.plan.RefusalReason;
import levee.proxy.plan.RefusedException;
import org.jspecify.annotations.Nullable;

/** Counts the rows of slices that have every column, and keeps none. For one event loop. */
final class CountingTarget implements SliceTarget {
  private final int width;

  /** Null if each row of a reply counts, so that it need not be read. */
  private final @Nullable RowFilter filter;

  private RowStream stream = new RowStream(this::onRow);
  private long passed;
  private @Nullable String malformed;

  CountingTarget(Scan whole) {
    this.width = whole.schema().columns().size();
    this.filter = whole.isFilteredByLevee() ? new RowFilter(whole, whole.schema().columns()) : null;
  }

  @Override
  public void onChunk(ByteBuf chunk, Flow flow) {
    try {
      if (filter != null && malformed == null) {
        stream.accept(chunk);
      }
    } catch (MalformedFrameException e) {
      malformed = String.valueOf(e.getMessage());
    } finally {
      chunk.release();
    }
  }

  private void onRow(Heading heading, TermReader reader) {
    List<Term> row = ((Term.Tuple) reader.term()).items();
    if (row.size() != width) {
      throw new TermException("a slice has other columns than it was asked for");
    }
    passed += filter != null && filter.passes(cell -> Cells.fromTerm(row.get(cell))) ? 1 : 0;
  }

  @Override
  public CompletableFuture<Part> endPart(ReplySummary reply) {
    if (malformed != null) {
      return failedFuture(
          new RefusedException(
              RefusalReason.BAD_REPLY, "cannot read the node's reply: " + malformed));
    }
    Part part = new Part(filter == null ? reply.rows() : passed, false);
    return dropPart().thenApply(clean -> part);
  }

  @Override
  public CompletableFuture<Boolean> dropPart() {
    stream = new RowStream(this::onRow);
    passed = 0;
    malformed = null;
    return completedFuture(true);
  }
}
