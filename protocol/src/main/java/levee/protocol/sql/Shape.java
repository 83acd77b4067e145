package levee.protocol.sql;

import java.util.List;
import java.util.OptionalLong;
import levee.protocol.schema.Column;

/**
 * What a SELECT makes of the rows that it scans.
 *
 * @param columns those of the result, with {@code *} expanded, named and typed as Riak does it.
 *     Each order statistic has one here, though Riak declares only the first and sends a cell for
 *     each
 * @param groupBy each a {@link Expr.ColumnRef} or a {@link Expr.TimeBucket}
 * @param limit with 0 or less no rows come back
 */
public record Shape(
    Kind kind,
    List<Column> columns,
    List<Expr> groupBy,
    List<SortKey> orderBy,
    OptionalLong limit,
    long offset) {

  public enum Kind {
    /** A row for each row that matches. */
    ROWS,
    /** One row, even if none matches. */
    AGGREGATE,
    /** A row for each group. */
    GROUPS,
    /** One row of {@link Expr.OrderStatistic}s, for which Riak sorts every row that matches. */
    ORDER_STATISTICS
  }

  /** Whether Riak first writes every matching row to a query buffer on disk. */
  public boolean buffered() {
    return kind == Kind.ORDER_STATISTICS || limit.isPresent() || !orderBy.isEmpty();
  }
}
