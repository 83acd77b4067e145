package levee.protocol.merge;

import java.util.Collection;
import java.util.List;
import java.util.OptionalLong;
import levee.protocol.result.ReplyWriter;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.Quantum;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.Expr;
import levee.protocol.sql.Scan;
import levee.protocol.sql.Shape;
import levee.protocol.sql.SortKey;
import levee.protocol.sql.Statement;

/**
 * What each slice of a scan asks, in which order the slices run, and what merges them. A table with
 * no quantum has one slice.
 */
public final class SlicePlan {
  private final Scan scan;
  private final Shape shape;
  private final Scan slice;

  /** The scan must be {@linkplain #isMergeable mergeable}. */
  public SlicePlan(Scan scan) {
    if (!isMergeable(scan)) {
      throw new IllegalArgumentException("the scan's slices cannot be merged");
    }
    this.scan = scan;
    this.shape = scan.shape();
    this.slice =
        shape.kind() == Shape.Kind.ROWS
            ? asking(scan, Shape.Kind.ROWS, scan.select().columns(), shape.columns())
            : askingForPartials();
  }

  /** The same rows, whole and in key order: its reply shows their number and their width. */
  public static Scan allRowsOf(Scan scan) {
    return asking(scan, Shape.Kind.ROWS, List.of(Expr.ALL), scan.schema().columns());
  }

  /** Beside aggregates, Riak gives any other value from whichever row it happened to see last. */
  public static boolean isMergeable(Scan scan) {
    Shape shape = scan.shape();
    return shape.kind() == Shape.Kind.ROWS
        || scan.select().columns().stream().allMatch(expr -> isMergeable(expr, shape));
  }

  private static boolean isMergeable(Expr expr, Shape shape) {
    if (Partials.aggregates(expr)) {
      return readsOnly(List.of(), expr);
    }
    return shape.kind() == Shape.Kind.GROUPS && readsOnly(shape.groupBy(), expr);
  }

  /** Whether no other columns are read outside an aggregate. */
  private static boolean readsOnly(Collection<Expr> columns, Expr expr) {
    if (expr instanceof Expr.Arithmetic arithmetic) {
      return readsOnly(columns, arithmetic.left()) && readsOnly(columns, arithmetic.right());
    }
    if (expr instanceof Expr.Negate negate) {
      return readsOnly(columns, negate.operand());
    }
    return expr instanceof Expr.ColumnRef column
        ? columns.contains(column)
        : !(expr instanceof Expr.AllColumns);
  }

  /** OFFSET and LIMIT together; {@link Long#MAX_VALUE} with no LIMIT. */
  public static long rowsWanted(Shape shape) {
    long limit = Math.max(0, shape.limit().orElse(Long.MAX_VALUE));
    return limit + Math.min(shape.offset(), Long.MAX_VALUE - limit);
  }

  /** Whether the answer may be whole before the last slice. */
  public static boolean mayStopEarly(Scan scan) {
    Shape shape = scan.shape();
    return scan.range() != null
        && shape.limit().isPresent()
        && (shape.orderBy().isEmpty() || isSortedByTime(scan));
  }

  private static boolean isSortedByTime(Scan scan) {
    Quantum quantum = scan.schema().quantum();
    List<SortKey> keys = scan.shape().orderBy();
    return quantum != null && !keys.isEmpty() && keys.get(0).column().equals(quantum.column());
  }

  private Scan askingForPartials() {
    List<Expr> list = partials().columns();
    return asking(scan, shape.kind(), list, list.stream().map(this::priced).toList());
  }

  /** A slice's columns are only priced, so any number may stand for a computed one. */
  private Column priced(Expr expr) {
    return expr instanceof Expr.ColumnRef column
        ? scan.schema().columns().get(scan.schema().indexOf(column.name()))
        : new Column("(partial)", ColumnType.DOUBLE);
  }

  private static Scan asking(Scan scan, Shape.Kind kind, List<Expr> list, List<Column> columns) {
    List<Expr> groupBy = kind == Shape.Kind.GROUPS ? scan.shape().groupBy() : List.of();
    Statement.Select whole = scan.select();
    OptionalLong noLimit = OptionalLong.empty();
    TimeRange range = scan.range();
    return new Scan(
        scan.schema(),
        scan.series(),
        // No row is older than 0.
        range == null
            ? null
            : new TimeRange(Math.max(0, range.fromMs()), Math.max(0, range.toMs())),
        null,
        scan.filters(),
        new Shape(kind, columns, groupBy, List.of(), noLimit, 0),
        new Statement.Select(
            whole.version(), whole.table(), list, whole.where(), groupBy, List.of(), noLimit, 0));
  }

  private Partials partials() {
    return new Partials(scan.select().columns(), shape.groupBy());
  }

  /** Whether the slices must run from the latest to the earliest. */
  public boolean latestFirst() {
    Quantum quantum = scan.schema().quantum();
    return isSortedByTime(scan)
        ? shape.orderBy().get(0).descending()
        : quantum != null && quantum.descending();
  }

  /**
   * What each slice asks, over the whole range that is to be cut. It never uses Riak's query
   * buffer.
   */
  public Scan slice() {
    return slice;
  }

  /** A new merger for one run of the slices, which holds at most {@code maxHeldBytes}. */
  public Merger merger(ReplyWriter out, long maxHeldBytes) {
    if (shape.kind() != Shape.Kind.ROWS) {
      return new Groups(shape, partials(), maxHeldBytes, out);
    }
    long limit = shape.limit().orElse(Long.MAX_VALUE);
    return shape.orderBy().isEmpty() || limit <= 0
        ? new FirstRows(shape.offset(), limit, out)
        : new TopRows(shape, isSortedByTime(scan), maxHeldBytes, out);
  }
}
