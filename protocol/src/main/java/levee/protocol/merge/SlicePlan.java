package levee.protocol.merge;

import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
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
import levee.protocol.ttb.Term;

/**
 * What each slice of a scan asks, in which order the slices run, and what merges them. A table with
 * no quantum has one slice. If the scan {@linkplain Scan#isFilteredByLevee is filtered by Levee},
 * slices only fetch columns, and all the rest is computed from those.
 */
public final class SlicePlan {
  private final Scan scan;
  private final Shape shape;
  private final SliceColumns sliceColumns;
  private final Scan slice;

  /**
   * The scan must be {@linkplain #isMergeable mergeable}.
   *
   * @param nowMs what {@code now()} gives in every slice
   */
  public SlicePlan(Scan scan, long nowMs) {
    if (!isMergeable(scan)) {
      throw new IllegalArgumentException("the scan's slices cannot be merged");
    }
    this.scan = scan;
    this.shape = scan.shape();
    this.sliceColumns = new SliceColumns(scan.version(), scan.schema(), nowMs);
    this.slice =
        scan.isFilteredByLevee()
            ? askingFor(FilteredRows.columnsToFetch(scan))
            : switch (shape.kind()) {
              case ROWS ->
                  askingForRows(scan, sliceColumns.asked(scan.select().columns()), shape.columns());
              case AGGREGATE, GROUPS -> askingForPartials();
              case ORDER_STATISTICS -> askingFor(List.of(OrderStatistics.columnOf(scan)));
            };
  }

  /** A plan whose slices are only to be priced, for which the time of day does not matter. */
  public SlicePlan(Scan scan) {
    this(scan, 0);
  }

  /** The same rows, whole and in key order: its reply shows their number and their width. */
  public static Scan allRowsOf(Scan scan) {
    return askingForRows(scan, List.of(Expr.ALL), scan.schema().columns());
  }

  public static boolean isMergeable(Scan scan) {
    return obstacle(scan).isEmpty();
  }

  /** Why no slices can give the scan's answer, if none can. */
  public static Optional<String> obstacle(Scan scan) {
    if (scan.isFilteredByLevee()) {
      return Optional.empty();
    }
    for (Expr expr : scan.select().columns()) {
      if (!(expr instanceof Expr.TimeBucket) && NodeCrashes.mayFailInTime(expr, scan.schema())) {
        return Optional.of("its time() has a computed argument or is part of an expression");
      }
      if (!isMergeable(expr, scan.shape())) {
        return Optional.of("it selects a value that is neither aggregated nor grouped by");
      }
    }
    return Optional.empty();
  }

  /** Beside aggregates, Riak gives any other value from whichever row it happened to see last. */
  private static boolean isMergeable(Expr expr, Shape shape) {
    return switch (shape.kind()) {
      case ROWS, ORDER_STATISTICS -> true;
      case AGGREGATE ->
          (Exprs.aggregates(expr) || Exprs.readsClock(expr)) && readsOnly(List.of(), expr);
      case GROUPS -> readsOnly(Exprs.aggregates(expr) ? List.of() : shape.groupBy(), expr);
    };
  }

  /** Whether, outside an aggregate, it reads nothing that can differ among rows of equal keys. */
  private static boolean readsOnly(Collection<Expr> keys, Expr expr) {
    if (expr instanceof Expr.Arithmetic arithmetic) {
      return readsOnly(keys, arithmetic.left()) && readsOnly(keys, arithmetic.right());
    }
    if (expr instanceof Expr.Negate negate) {
      return readsOnly(keys, negate.operand());
    }
    if (expr instanceof Expr.Call time) {
      return time.arguments().stream().allMatch(argument -> readsOnly(keys, argument));
    }
    if (expr instanceof Expr.TimeBucket bucket) {
      return keys.stream().anyMatch(key -> decides(key, bucket));
    }
    return expr instanceof Expr.ColumnRef column
        ? keys.contains(column)
        : !(expr instanceof Expr.AllColumns);
  }

  private static boolean decides(Expr key, Expr.TimeBucket bucket) {
    return key instanceof Expr.TimeBucket finer
        ? finer.column().equals(bucket.column()) && bucket.widthMs() % finer.widthMs() == 0
        : key.equals(new Expr.ColumnRef(bucket.column()));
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
    List<Expr> list = sliceColumns.asked(partials().columns());
    List<Expr> groupBy = sliceColumns.asked(shape.groupBy());
    return asking(scan, shape.kind(), list, list.stream().map(this::priced).toList(), groupBy);
  }

  private Scan askingFor(List<Column> columns) {
    return askingForRows(scan.asFetched(), Exprs.named(columns), columns);
  }

  private static Scan askingForRows(Scan scan, List<Expr> list, List<Column> columns) {
    return asking(scan, Shape.Kind.ROWS, list, columns, List.of());
  }

  /** A slice's columns are only priced, so any number may stand for a computed one. */
  private Column priced(Expr expr) {
    return expr instanceof Expr.ColumnRef column
        ? scan.schema().columns().get(scan.schema().indexOf(column.name()))
        : new Column("(partial)", ColumnType.DOUBLE);
  }

  private static Scan asking(
      Scan scan, Shape.Kind kind, List<Expr> list, List<Column> columns, List<Expr> groupBy) {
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
    if (scan.isFilteredByLevee()) {
      return filtering(out, maxHeldBytes);
    }
    return switch (shape.kind()) {
      case ROWS ->
          sliceColumns.restoring(
              scan.select().columns(), shape.columns(), rowMerger(out, maxHeldBytes));
      case AGGREGATE, GROUPS ->
          sliceColumns.restoring(
              partials().columns(),
              slice.shape().columns(),
              new Groups(scan, latestFirst(), partials(), maxHeldBytes, out));
      case ORDER_STATISTICS -> new OrderStatistics(scan, maxHeldBytes, out);
    };
  }

  private Merger filtering(ReplyWriter out, long maxHeldBytes) {
    long nowMs = sliceColumns.nowMs();
    List<Expr> wanted = Exprs.spelledOut(scan.select().columns(), scan.schema());
    return switch (shape.kind()) {
      case ROWS -> new FilteredRows(scan, wanted, nowMs, rowMerger(out, maxHeldBytes));
      case AGGREGATE, GROUPS -> {
        var running = new RunningAggregates(scan.schema(), wanted, shape.groupBy());
        var groups = new Groups(scan, latestFirst(), running, maxHeldBytes, out);
        if (shape.kind() == Shape.Kind.AGGREGATE) {
          // There is an answer even if no row passes, and NULLs change no aggregate.
          groups.add(Collections.nCopies(running.columns().size(), Term.NIL));
        }
        yield new FilteredRows(scan, running.columns(), nowMs, groups);
      }
      case ORDER_STATISTICS ->
          new FilteredRows(
              scan,
              Exprs.named(List.of(OrderStatistics.columnOf(scan))),
              nowMs,
              new OrderStatistics(scan, maxHeldBytes, out));
    };
  }

  private Merger rowMerger(ReplyWriter out, long maxHeldBytes) {
    long limit = shape.limit().orElse(Long.MAX_VALUE);
    return shape.orderBy().isEmpty() || limit <= 0
        ? new FirstRows(shape.offset(), limit, out)
        : new TopRows(shape, isSortedByTime(scan), maxHeldBytes, out);
  }
}
