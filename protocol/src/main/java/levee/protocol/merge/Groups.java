package levee.protocol.merge;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import levee.protocol.result.Heading;
import levee.protocol.result.ReplyWriter;
import levee.protocol.sql.Shape;
import levee.protocol.ttb.Term;
import levee.protocol.ttb.TermException;
import levee.protocol.ttb.TermReader;

/** Folds each group's rows across slices. A plain aggregate is one group with no key. */
final class Groups implements Merger {
  private final Shape shape;
  private final Partials partials;
  private final int width;
  private final MergeMemory memory;
  private final ReplyWriter out;
  private final Map<List<Term>, List<Term>> rows = new LinkedHashMap<>();
  private long rowsMatched;

  Groups(Shape shape, Partials partials, long maxHeldBytes, ReplyWriter out) {
    this.shape = shape;
    this.partials = partials;
    this.width = partials.columns().size();
    this.memory = new MergeMemory(maxHeldBytes, "groups");
    this.out = out;
  }

  @Override
  public void onRow(Heading heading, TermReader reader) {
    List<Term> row = ((Term.Tuple) reader.term()).items();
    if (row.size() != width) {
      throw new TermException("a slice has other columns than it was asked for");
    }
    List<Term> key = List.copyOf(row.subList(0, shape.groupBy().size()));
    if (!rows.containsKey(key)) {
      memory.hold(row);
    }
    rows.merge(key, row, partials::fold);
    rowsMatched += partials.rowsMatched(row);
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
    Heading heading = Heading.of(shape.columns());
    rows.values().forEach(row -> out.add(heading, partials.answer(row)));
  }
}
