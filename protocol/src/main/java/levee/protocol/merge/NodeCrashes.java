package levee.protocol.merge;

import java.util.List;
import java.util.Optional;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.sql.Expr;
import levee.protocol.sql.Scan;
import levee.protocol.sql.Shape;
import levee.protocol.ttb.Term;

/**
 * The sound statements that crash Riak TS 3.0, or not, by the rows that they happen to meet. No
 * count can rule that out, since rows may be deleted or written before the statement runs.
 */
public final class NodeCrashes {
  private NodeCrashes() {}

  /** What may crash if the statement reaches a node in any encoding. Its slices do no such harm. */
  public static Optional<String> ofStatement(Scan scan) {
    return ofShape(scan)
        .or(
            () ->
                scan.isFilteredByLevee()
                    ? Optional.of("a filter can end a Riak TS 3.0 node, or make it lose rows")
                    : Optional.empty());
  }

  /** The same, but for its filters. */
  public static Optional<String> ofShape(Scan scan) {
    if (scan.version() == RiakVersion.TS_1_5) {
      return Optional.empty();
    }
    Shape shape = scan.shape();
    if (shape.kind() == Shape.Kind.ORDER_STATISTICS) {
      return Optional.of("a percentile, MEDIAN or MODE of no values crashes Riak's query buffer");
    }
    if (shape.offset() > 0) {
      return Optional.of("an OFFSET past the last row crashes Riak's query buffer");
    }
    return anyMayFailInTime(scan.select().columns(), scan)
            || anyMayFailInTime(shape.groupBy(), scan)
        ? Optional.of("time() of a NULL, or with a width of 0, crashes one of Riak's query workers")
        : Optional.empty();
  }

  /** Whether a node may drop the connection if it is asked in protobuf. TTB is safe. */
  public static boolean inProtobuf(Scan scan) {
    if (scan.version() == RiakVersion.TS_1_5) {
      return false;
    }
    for (Column column : scan.shape().columns()) {
      if (column.type() == ColumnType.BLOB) {
        return true;
      }
    }
    return false;
  }

  private static boolean anyMayFailInTime(List<Expr> list, Scan scan) {
    for (Expr expr : list) {
      if (mayFailInTime(expr, scan.schema())) {
        return true;
      }
    }
    return false;
  }

  /** Whether it holds a {@code time()} that may meet a NULL, or a width of 0. */
  static boolean mayFailInTime(Expr expr, TableSchema schema) {
    return Exprs.any(
        expr,
        part ->
            part instanceof Expr.Call time
                ? mayBeNull(time.arguments().get(0), schema) || mayBeZero(time.arguments().get(1))
                : part instanceof Expr.TimeBucket bucket
                    && schema.nullable().contains(bucket.column()));
  }

  private static boolean mayBeNull(Expr time, TableSchema schema) {
    return Exprs.any(
        time,
        part -> part instanceof Expr.ColumnRef column && schema.nullable().contains(column.name()));
  }

  private static boolean mayBeZero(Expr width) {
    try {
      Term constant = Exprs.evaluate(width, column -> Term.NIL);
      return constant.equals(Term.NIL) || Numbers.real(constant) == 0;
    } catch (MergeException dividesByZero) {
      return true;
    }
  }
}
