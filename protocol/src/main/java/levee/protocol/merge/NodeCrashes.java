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

/**
 * The sound statements that crash Riak TS 3.0, or not, by the rows that they happen to meet. No
 * count can rule that out, since rows may be deleted or written before the statement runs.
 */
public final class NodeCrashes {
  private NodeCrashes() {}

  /** What may crash if the statement reaches a node in any encoding. Its slices do no such harm. */
  public static Optional<String> ofStatement(Scan scan) {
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
    return anyBucketsNull(scan.select().columns(), scan) || anyBucketsNull(shape.groupBy(), scan)
        ? Optional.of("time() of a NULL crashes one of Riak's query workers")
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

  private static boolean anyBucketsNull(List<Expr> list, Scan scan) {
    for (Expr expr : list) {
      if (mayBucketNull(expr, scan.schema())) {
        return true;
      }
    }
    return false;
  }

  static boolean mayBucketNull(Expr expr, TableSchema schema) {
    return Exprs.any(
        expr,
        part ->
            part instanceof Expr.TimeBucket bucket && schema.nullable().contains(bucket.column()));
  }
}
