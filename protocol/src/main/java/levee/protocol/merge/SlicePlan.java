package levee.protocol.merge;

import java.util.Collection;
import java.util.List;
import java.util.Objects;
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
import levee.protocol.sql.Statement;

/** What each slice of a scan asks, in which order the slices run, and what merges them. */
public final class SlicePlan {
  private final Scan scan;
  private final Shape shape;
  private final Quantum quantum;
  private final long maxHeldBytes;
  private final Scan slice;

  /** The scan must have no {@link #obstacle}. The merge holds at most {@code maxHeldBytes}. */
  public SlicePlan(Scan scan, long maxHeldBytes) {
    Optional<String> obstacle = obstacle(scan, maxHeldBytes);
    if (obstacle.isPresent()) {
      throw new IllegalArgumentException(obstacle.get());
    }
    this.scan = scan;
    this.shape = scan.shape();
    this.quantum = Objects.requireNonNull(scan.schema().quantum());
    this.maxHeldBytes = maxHeldBytes;
    this.slice =
        shape.kind() == Shape.Kind.ROWS
            ? asking(scan.select().columns(), shape.columns())
            : askingForPartials();
  }

  /** Why slices of this scan could not be merged exactly, as a clause with no names in it. */
  public static Optional<String> obstacle(Scan scan, long maxHeldBytes) {
    if (scan.schema().quantum() == null) {
      return Optional.of("its table has no quantum");
    }
    Shape shape = scan.shape();
    if (shape.kind() != Shape.Kind.ROWS) {
      return scan.select().columns().stream().allMatch(expr -> mergeable(expr, shape))
          ? Optional.empty()
          : Optional.of("it selects a value that is neither aggregated nor grouped by");
    }
    if (shape.orderBy().isEmpty()) {
      return shape.offset() == 0 ? Optional.empty() : Optional.of("it has OFFSET without ORDER BY");
    }
    if (shape.limit().isEmpty()) {
      return Optional.of("it has ORDER BY without LIMIT");
    }
    long mostRows = maxHeldBytes / MergeMemory.leastBytes(shape.columns().size());
    return shape.limit().getAsLong() <= mostRows - shape.offset()
        ? Optional.empty()
        : Optional.of("its OFFSET and LIMIT add up to more than " + mostRows + " sorted rows");
  }

  /** Beside aggregates, Riak gives any other value from whichever row it happened to see last. */
  private static boolean mergeable(Expr expr, Shape shape) {
    if (Partials.aggregates(expr)) {
      return readsOnly(List.of(), expr);
    }
    return shape.kind() == Shape.Kind.GROUPS && readsOnly(shape.groupBy(), expr);
  }

  /** Whether no other columns are read outside an aggregate. */
  private static boolean readsOnly(Collection<String> columns, Expr expr) {
    if (expr instanceof Expr.Arithmetic arithmetic) {
      return readsOnly(columns, arithmetic.left()) && readsOnly(columns, arithmetic.right());
    }
    if (expr instanceof Expr.Negate negate) {
      return readsOnly(columns, negate.operand());
    }
    return expr instanceof Expr.ColumnRef column
        ? columns.contains(column.name())
        : !(expr instanceof Expr.AllColumns);
  }

  private Scan askingForPartials() {
    List<Expr> list = partials().columns();
    return asking(list, list.stream().map(this::priced).toList());
  }

  /** A slice's columns are only priced, so any number may stand for a computed one. */
  private Column priced(Expr expr) {
    return expr instanceof Expr.ColumnRef column
        ? scan.schema().columns().get(scan.schema().indexOf(column.name()))
        : new Column("(partial)", ColumnType.DOUBLE);
  }

  private Scan asking(List<Expr> list, List<Column> columns) {
    List<String> groupBy = shape.groupBy();
    Statement.Select whole = scan.select();
    OptionalLong noLimit = OptionalLong.empty();
    return new Scan(
        scan.schema(),
        scan.series(),
        scan.range(),
        null,
        scan.filters(),
        new Shape(shape.kind(), columns, groupBy, List.of(), noLimit, 0),
        new Statement.Select(whole.table(), list, whole.where(), groupBy, List.of(), noLimit, 0));
  }

  private Partials partials() {
    return new Partials(scan.select().columns(), shape.groupBy());
  }

  public Quantum quantum() {
    return quantum;
  }

  /** The time to be cut into slices. It starts at 0 at the earliest, since no row is older. */
  public TimeRange range() {
    TimeRange range = Objects.requireNonNull(scan.range());
    return new TimeRange(Math.max(0, range.fromMs()), Math.max(0, range.toMs()));
  }

  /** Whether the slices must run from the latest to the earliest. */
  public boolean latestFirst() {
    return sortedByTime() ? shape.orderBy().get(0).descending() : quantum.descending();
  }

  /** Whether the answer may be whole before the last slice. */
  public boolean mayStopEarly() {
    return shape.limit().isPresent() && (shape.orderBy().isEmpty() || sortedByTime());
  }

  private boolean sortedByTime() {
    return !shape.orderBy().isEmpty() && shape.orderBy().get(0).column().equals(quantum.column());
  }

  /** What to ask for one part of the range. It never uses Riak's query buffer. */
  public Scan slice(TimeRange window) {
    return slice.over(window);
  }

  /** A new merger for one run of the slices. */
  public Merger merger(ReplyWriter out) {
    if (shape.kind() != Shape.Kind.ROWS) {
      return new Groups(shape, partials(), maxHeldBytes, out);
    }
    long limit = shape.limit().orElse(Long.MAX_VALUE);
    return shape.orderBy().isEmpty() || limit <= 0
        ? new FirstRows(limit, out)
        : new TopRows(shape, sortedByTime(), maxHeldBytes, out);
  }
}
