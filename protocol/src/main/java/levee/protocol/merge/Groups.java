package levee.protocol.merge;

import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import levee.protocol.result.Heading;
import levee.protocol.result.ReplyWriter;
import levee.protocol.schema.Quantum;
import levee.protocol.sql.Expr;
import levee.protocol.sql.Scan;
import levee.protocol.sql.Shape;
import levee.protocol.ttb.Term;
import levee.protocol.ttb.TermException;
import levee.protocol.ttb.TermReader;

/** Folds each group's rows across slices. A plain aggregate is one group with no key. */
final class Groups implements Merger {
  private final Shape shape;
  private final Aggregation aggregation;
  private final int width;
  private final MergeMemory memory;
  private final ReplyWriter out;
  private final Map<List<Term>, List<Term>> rows = new LinkedHashMap<>();

  /** The place in a group's key of a bucket of the time that slices cut; -1 if there is none. */
  private final int bucketCell;

  private final boolean latestFirst;
  private long rowsMatched;

  Groups(
      Scan scan, boolean latestFirst, Aggregation aggregation, long maxHeldBytes, ReplyWriter out) {
    this.shape = scan.shape();
    this.bucketCell = bucketCell(scan);
    this.latestFirst = latestFirst;
    this.aggregation = aggregation;
    this.width = aggregation.columns().size();
    this.memory = new MergeMemory(maxHeldBytes, "groups");
    this.out = out;
  }

  private static int bucketCell(Scan scan) {
    Quantum quantum = scan.schema().quantum();
    List<Expr> keys = scan.shape().groupBy();
    for (int i = 0; quantum != null && i < keys.size(); i++) {
      if (keys.get(i) instanceof Expr.TimeBucket bucket
          && bucket.column().equals(quantum.column())) {
        return i;
      }
    }
    return -1;
  }

  @Override
  public void onRow(Heading heading, TermReader reader) {
    add(((Term.Tuple) reader.term()).items());
  }

  void add(List<Term> row) {
    if (row.size() != width) {
      throw new TermException("a slice has other columns than it was asked for");
    }
    List<Term> key = List.copyOf(row.subList(0, shape.groupBy().size()));
    List<Term> held = rows.get(key);
    if (held != null) {
      memory.drop(held);
    }
    List<Term> folded = held == null ? aggregation.start(row) : aggregation.fold(held, row);
    memory.hold(folded);
    rows.put(key, folded);
    rowsMatched += aggregation.rowsMatched(row);
  }

  /** Slices come in order of time, so only the furthest bucket can still get rows. */
  @Override
  public void endSlice() {
    if (bucketCell < 0 || rows.isEmpty()) {
      return;
    }
    Comparator<Term> byTime = Numbers::compare;
    Term furthest =
        rows.keySet().stream()
            .map(key -> key.get(bucketCell))
            .max(latestFirst ? byTime.reversed() : byTime)
            .orElseThrow();
    write(row -> !row.get(bucketCell).equals(furthest));
  }

  @Override
  public boolean satisfied() {
    return false;
  }

  @Override
  public long rowsMatched() {
    return rowsMatched;
  }

  @Override
  public void finish() {
    write(row -> true);
  }

  private void write(Predicate<List<Term>> isComplete) {
    Heading heading = Heading.of(shape.columns());
    for (Iterator<List<Term>> held = rows.values().iterator(); held.hasNext(); ) {
      List<Term> row = held.next();
      if (isComplete.test(row)) {
        out.add(heading, aggregation.answer(row));
        memory.drop(row);
        held.remove();
      }
    }
  }
}
