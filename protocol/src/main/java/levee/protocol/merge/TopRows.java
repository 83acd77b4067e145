package levee.protocol.merge;

import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import levee.protocol.result.Heading;
import levee.protocol.result.ReplyWriter;
import levee.protocol.sql.Shape;
import levee.protocol.ttb.Term;
import levee.protocol.ttb.TermReader;

/**
 * ORDER BY: with LIMIT, keeps only the first OFFSET + LIMIT rows. Ties stay in order of arrival.
 */
final class TopRows implements Merger {
  private record Entry(Heading heading, List<Term> cells, long arrival) {}

  private final long offset;
  private final long kept;
  private final boolean slicesInOrder;
  private final MergeMemory memory;
  private final ReplyWriter out;
  private final Comparator<Entry> order;
  private final PriorityQueue<Entry> lastFirst;
  private long arrivals;

  /** With {@code slicesInOrder}, each slice's rows sort after those of the slice before. */
  TopRows(Shape shape, boolean slicesInOrder, long maxHeldBytes, ReplyWriter out) {
    this.offset = shape.offset();
    this.kept = SlicePlan.rowsWanted(shape);
    this.slicesInOrder = slicesInOrder;
    this.memory = new MergeMemory(maxHeldBytes, "sorted rows");
    this.out = out;
    this.order =
        Comparator.comparing(Entry::cells, RowOrder.of(shape)).thenComparingLong(Entry::arrival);
    this.lastFirst = new PriorityQueue<>(order.reversed());
  }

  @Override
  public void onRow(Heading heading, TermReader row) {
    Entry entry = new Entry(heading, ((Term.Tuple) row.term()).items(), arrivals++);
    if (lastFirst.size() == kept) {
      if (order.compare(entry, lastFirst.element()) > 0) {
        return;
      }
      memory.drop(lastFirst.remove().cells());
    }
    memory.hold(entry.cells());
    lastFirst.add(entry);
  }

  @Override
  public boolean satisfied() {
    return slicesInOrder && lastFirst.size() == kept;
  }

  @Override
  public long rowsMatched() {
    return arrivals;
  }

  @Override
  public void finish() {
    lastFirst.stream()
        .sorted(order)
        .skip(offset)
        .forEach(row -> out.add(row.heading(), row.cells()));
  }
}
