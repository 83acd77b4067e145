package levee.testbed.standin.store;

import java.util.ArrayList;
import java.util.List;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.Value;
import levee.protocol.sql.Expr;
import levee.protocol.sql.Scan;

/** A select list, compiled. It makes a result row of a table row, or of a group of them. */
final class SelectList {
  private interface Cell {
    Value of(List<Value> row, List<Accumulator> accumulators);
  }

  private record Aggregate(Expr.Function function, Cell argument) {}

  /** The rows of one group so far. Beside an aggregate, a bare column is that of the last row. */
  final class Group {
    private final List<Accumulator> accumulators =
        aggregates.stream().map(aggregate -> new Accumulator(aggregate.function())).toList();
    private List<Value> last = List.of();

    void add(List<Value> row) {
      last = row;
      for (int i = 0; i < accumulators.size(); i++) {
        accumulators.get(i).add(aggregates.get(i).argument().of(row, List.of()));
      }
    }

    List<Value> result() {
      return evaluate(last, accumulators);
    }
  }

  private final TableSchema schema;
  private final Value now;
  private final List<Cell> keys;
  private final List<Cell> cells = new ArrayList<>();
  private final List<Aggregate> aggregates = new ArrayList<>();

  SelectList(Scan scan, long nowMs) {
    now = new Value.Int(nowMs);
    schema = scan.schema();
    keys = scan.shape().groupBy().stream().map(this::compile).toList();
    for (Expr expr : scan.select().columns()) {
      if (expr instanceof Expr.AllColumns) {
        schema.columns().forEach(column -> cells.add(compile(new Expr.ColumnRef(column.name()))));
      } else {
        cells.add(compile(expr));
      }
    }
  }

  List<Value> project(List<Value> row) {
    return evaluate(row, List.of());
  }

  List<Value> groupKey(List<Value> row) {
    return keys.stream().map(key -> key.of(row, List.of())).toList();
  }

  Group newGroup() {
    return new Group();
  }

  private List<Value> evaluate(List<Value> row, List<Accumulator> accumulators) {
    var result = new ArrayList<Value>(cells.size());
    cells.forEach(cell -> result.add(cell.of(row, accumulators)));
    return result;
  }

  private Cell compile(Expr expr) {
    if (expr instanceof Expr.ColumnRef column) {
      int index = schema.indexOf(column.name());
      return (row, accumulators) -> row.isEmpty() ? Value.NULL : row.get(index);
    } else if (expr instanceof Expr.Literal literal) {
      return (row, accumulators) -> literal.value();
    } else if (expr instanceof Expr.Now) {
      return (row, accumulators) -> row.isEmpty() ? Value.NULL : now;
    } else if (expr instanceof Expr.TimeBucket bucket) {
      return compileTime(
          new Expr.ColumnRef(bucket.column()), new Expr.Literal(new Value.Int(bucket.widthMs())));
    } else if (expr instanceof Expr.Call time) {
      return compileTime(time.arguments().get(0), time.arguments().get(1));
    } else if (expr instanceof Expr.OrderStatistic statistic) {
      return compile(new Expr.ColumnRef(statistic.column()));
    } else if (expr instanceof Expr.Negate negate) {
      return compile(
          new Expr.Arithmetic('*', negate.operand(), new Expr.Literal(new Value.Int(-1))));
    } else if (expr instanceof Expr.Arithmetic arithmetic) {
      Cell left = compile(arithmetic.left());
      Cell right = compile(arithmetic.right());
      return (row, accumulators) ->
          Values.compute(
              arithmetic.operator(), left.of(row, accumulators), right.of(row, accumulators));
    } else if (expr instanceof Expr.Aggregate aggregate) {
      int index = aggregates.size();
      aggregates.add(new Aggregate(aggregate.function(), compile(aggregate.argument())));
      return (row, accumulators) -> accumulators.get(index).result();
    }
    // The star of COUNT(*), which is never NULL.
    return compile(new Expr.Literal(new Value.Int(1)));
  }

  private Cell compileTime(Expr time, Expr width) {
    Cell times = compile(time);
    Cell widths = compile(width);
    return (row, accumulators) ->
        row.isEmpty()
            ? Value.NULL
            : bucket(times.of(row, accumulators), widths.of(row, accumulators));
  }

  private static Value bucket(Value time, Value width) {
    if (time instanceof Value.Null || width instanceof Value.Null || Values.real(width) == 0) {
      throw Rejection.ofWorkerCrash();
    }
    return Values.compute('*', Values.compute('/', time, width), width);
  }
}
