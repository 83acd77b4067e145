package levee.proxy.size;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.stream.LongStream;
import levee.protocol.result.Result;
import levee.protocol.schema.Column;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.sql.Condition;
import levee.protocol.sql.Scan;
import levee.protocol.sql.Shape;
import org.jspecify.annotations.Nullable;

/** Holds the series 's', and answers counts in about the time that a real node takes. */
public final class FakeNode {
  public final TableSchema schema;
  public final List<Scan> asked = new ArrayList<>();
  public Function<Scan, @Nullable Exception> fault = scan -> null;
  String note = "A";
  long rowsMatched;

  /** Rows from this time on have the level 9, and earlier ones 1. Filters compare it with 5. */
  long floodMs = Long.MAX_VALUE;

  private long[] times = {};

  record Answer(Result result, long nanos, @Nullable Exception failure) {}

  FakeNode(TableSchema schema) {
    this.schema = schema;
  }

  public void add(long fromMs, long endMs, long stepMs) {
    add(LongStream.iterate(fromMs, time -> time < endMs, time -> time + stepMs));
  }

  void add(LongStream more) {
    long[] all = LongStream.concat(Arrays.stream(times), more).sorted().toArray();
    int kept = 0;
    for (long time : all) {
      if (kept == 0 || all[kept - 1] != time) {
        all[kept++] = time;
      }
    }
    times = Arrays.copyOf(all, kept);
  }

  void clear() {
    times = new long[0];
  }

  long rows(long fromMs, long endMs) {
    return (long) position(endMs) - position(fromMs);
  }

  private int position(long timeMs) {
    int found = Arrays.binarySearch(times, timeMs);
    return found >= 0 ? found : -found - 1;
  }

  Answer answer(Scan scan) {
    asked.add(scan);
    Exception failure = fault.apply(scan);
    if (failure != null) {
      return new Answer(Result.EMPTY, 1_000_000, failure);
    }
    TimeRange range = scan.range();
    boolean held = scan.series().equals(List.of(Value.text("s")));
    int first = range == null ? 0 : position(range.fromMs());
    int end = !held ? first : range == null ? times.length : position(range.toMs() + 1);
    BitSet passing = new BitSet();
    passing.set(first, end);
    scan.filters().forEach(filter -> passing.and(passing(filter, first, end)));
    long[] matched = passing.stream().mapToLong(row -> times[row]).toArray();
    rowsMatched += matched.length;
    int terms = scan.filters().stream().mapToInt(FakeNode::terms).sum();
    long nanos =
        1_000_000
            + 200_000 * scan.quanta()
            + 40_000L * terms
            + (end - first) * (1300L + 100L * terms)
            + 10_000L * matched.length;
    return new Answer(new Result(scan.shape().columns(), rows(scan, matched)), nanos, null);
  }

  private List<List<Value>> rows(Scan scan, long[] matched) {
    if (scan.shape().kind() == Shape.Kind.ROWS) {
      return Arrays.stream(matched)
          .mapToObj(time -> schema.columns().stream().map(column -> cell(column, time)).toList())
          .toList();
    }
    List<Value> cells =
        List.of(
            new Value.Int(matched.length),
            matched.length == 0 ? Value.NULL : new Value.Int(matched[0]),
            matched.length == 0 ? Value.NULL : new Value.Int(matched[matched.length - 1]));
    return List.of(cells.subList(0, scan.shape().columns().size()));
  }

  private Value cell(Column column, long time) {
    return switch (column.name()) {
      case "station" -> Value.text("s");
      case "time" -> new Value.Int(time);
      case "level" -> new Value.Real(level(time));
      case "b" -> new Value.Real((double) time);
      case "note" -> Value.text(note);
      default -> Value.NULL;
    };
  }

  private double level(long time) {
    return time >= floodMs ? 9 : 1;
  }

  private BitSet passing(Condition condition, int first, int end) {
    BitSet rows = new BitSet();
    if (condition instanceof Condition.Or or) {
      rows = passing(or.left(), first, end);
      rows.or(passing(or.right(), first, end));
    } else if (condition instanceof Condition.And and) {
      rows = passing(and.left(), first, end);
      rows.and(passing(and.right(), first, end));
    } else if (condition instanceof Condition.Comparison c) {
      // Every column that tests compare rises with time: its rows are below, at, then above.
      int[] cuts = {0, 0, 0, times.length};
      if (c.value() instanceof Value.Int time) {
        cuts[1] = position(time.value());
        cuts[2] = position(time.value() + 1);
      } else if (c.value() instanceof Value.Real) {
        cuts[1] = position(floodMs);
        cuts[2] = cuts[1];
      }
      for (int side = 0; side < 3; side++) {
        int from = Math.max(first, cuts[side]);
        rows.set(from, Math.max(from, Math.min(end, cuts[side + 1])), c.operator().holds(side - 1));
      }
    }
    return rows;
  }

  private static int terms(Condition condition) {
    if (condition instanceof Condition.Or or) {
      return terms(or.left()) + terms(or.right());
    }
    return condition instanceof Condition.And and ? terms(and.left()) + terms(and.right()) : 1;
  }
}
