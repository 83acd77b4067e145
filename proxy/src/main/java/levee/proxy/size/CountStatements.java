package levee.proxy.size;

import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.List;
import levee.model.density.Count;
import levee.protocol.result.Result;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.sql.Condition;
import levee.protocol.sql.Condition.Operator;
import levee.protocol.sql.Expr;
import levee.protocol.sql.Scan;
import levee.protocol.sql.SqlWriter;
import org.jspecify.annotations.Nullable;

/** The SQL of counts and samples, and the reading of their results. */
final class CountStatements {
  private CountStatements() {}

  /** With the times of the first and last row, which show where in the window the rows lie. */
  static ByteString count(
      IndexedScan subject, String time, TimeRange window, List<TimeRange> teeth) {
    Condition comb = teeth.isEmpty() ? null : anyOf(time, teeth);
    return select(
        subject,
        window,
        List.of(
            Expr.COUNT_ALL, aggregate(Expr.Function.MIN, time), aggregate(Expr.Function.MAX, time)),
        comb);
  }

  private static Expr aggregate(Expr.Function function, String column) {
    return new Expr.Aggregate(function, new Expr.ColumnRef(column));
  }

  static ByteString select(
      IndexedScan subject,
      @Nullable TimeRange range,
      List<Expr> columns,
      @Nullable Condition also) {
    Scan scan = subject.scan();
    List<Condition> filters = new ArrayList<>(subject.filtered() ? scan.filters() : List.of());
    if (also != null) {
      filters.add(also);
    }
    Scan own =
        new Scan(scan.schema(), scan.series(), range, null, filters, scan.shape(), scan.select());
    return SqlWriter.select(own, range, columns, List.of());
  }

  /** A balanced tree, as each level of nesting costs Riak's parser a frame. */
  private static Condition anyOf(String time, List<TimeRange> windows) {
    int size = windows.size();
    if (size == 1) {
      // Only as an OR is it written so that Riak takes it for a filter, not for the range.
      return new Condition.Or(within(time, windows.get(0)), within(time, windows.get(0)));
    }
    return new Condition.Or(
        branch(time, windows.subList(0, size / 2)), branch(time, windows.subList(size / 2, size)));
  }

  private static Condition branch(String time, List<TimeRange> windows) {
    return windows.size() == 1 ? within(time, windows.get(0)) : anyOf(time, windows);
  }

  static Condition within(String time, TimeRange window) {
    return new Condition.And(
        new Condition.Comparison(time, Operator.GREATER_OR_EQUAL, new Value.Int(window.fromMs())),
        new Condition.Comparison(time, Operator.LESS, new Value.Int(window.endMs())));
  }

  /**
   * The number in a count's first cell.
   *
   * @throws IllegalStateException if it is no count: a wrong answer must not be taken for no rows
   */
  static long rows(Result result) {
    if (result.rows().size() == 1
        && !result.rows().get(0).isEmpty()
        && result.rows().get(0).get(0) instanceof Value.Int rows
        && rows.value() >= 0) {
      return rows.value();
    }
    throw new IllegalStateException("a node answered a count with something else");
  }

  static Count count(Result result, TimeRange window) {
    long rows = rows(result);
    List<Value> cells = result.rows().get(0);
    if (cells.size() == 3
        && cells.get(1) instanceof Value.Int first
        && cells.get(2) instanceof Value.Int last
        && window.fromMs() <= first.value()
        && first.value() <= last.value()
        && last.value() < window.endMs()) {
      return new Count(rows, first.value(), last.value());
    }
    return Count.of(rows, window);
  }
}
