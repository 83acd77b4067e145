package levee.protocol.sql;

import static levee.protocol.sql.SqlException.INVALID_QUERY;

import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import org.jspecify.annotations.Nullable;

/**
 * Works out what a SELECT scans. The steps are Riak's, in Riak's order, since the first fault that
 * Riak meets decides whether it answers or crashes: dates, names and types, the select list, the
 * key. The limit on quanta is a setting of each cluster, and is left to Riak.
 */
public final class ScanReader {
  private static final String COLUMN_ARITHMETIC =
      "Arithmetic performed on a column, arithmetic on columns is not supported";

  private ScanReader() {}

  /** Reads a SELECT against its table, at the system's time. */
  public static Scan read(
      Statement.Select select,
      TableSchema schema,
      ZoneOffset defaultZone,
      @Nullable TimeRange cover)
      throws SqlException {
    return read(select, schema, defaultZone, cover, InstantSource.system());
  }

  /**
   * Reads a SELECT against its table.
   *
   * @param defaultZone the cluster's, which counts only if the statement {@link
   *     Statement#usesDefaultZone}
   * @param cover the range in the request's cover context, which replaces the statement's
   * @param clock stands for the node's, if the WHERE clause calls {@code now()}
   */
  public static Scan read(
      Statement.Select select,
      TableSchema schema,
      ZoneOffset defaultZone,
      @Nullable TimeRange cover,
      InstantSource clock)
      throws SqlException {
    Condition where = dated(select, schema, defaultZone);
    if (where != null) {
      requireValid(where, select.version(), schema);
    }
    requireKnownColumns(select, schema);
    Scan scan = compile(select, where, schema, clock);
    if (cover != null) {
      if (scan.range() == null) {
        throw SqlException.crashing(INVALID_QUERY, "a cover context needs a table with a quantum");
      }
      scan = scan.over(cover);
    }
    requireQuanta(scan);
    WorkerCrashCheck.refuse(scan);
    return scan;
  }

  /**
   * Checks an EXPLAIN. Riak compiles its SELECT without checking names and types, and does not run
   * it, so it fails on other statements than {@link #read} does.
   */
  public static void check(Statement.Explain explain, TableSchema schema, ZoneOffset defaultZone)
      throws SqlException {
    Statement.Select select = explain.select();
    Condition where = dated(select, schema, defaultZone);
    if (select.version() == RiakVersion.TS_1_5
        && where != null
        && Conditions.any(where, Condition.Computed.class::isInstance)) {
      throw SqlException.crashing(INVALID_QUERY, "a column can be compared only with a literal");
    }
    Scan scan = compile(select, where, schema, InstantSource.system());
    requireQuanta(scan);
    // NULL stands for a word such as VARCHAR, which prints as a string, unless it was computed.
    boolean nullIsWord =
        select.version() != RiakVersion.TS_1_5
            && where != null
            && !Conditions.any(where, ScanReader::isComputedToNull);
    boolean printable = true;
    for (int i = 0; i < scan.series().size(); i++) {
      printable &=
          isPrintable(schema.seriesColumns().get(i).type(), scan.series().get(i), nullIsWord);
    }
    for (Condition filter : scan.filters()) {
      printable &= !Conditions.any(filter, leaf -> !isPrintable(leaf, schema, nullIsWord));
    }
    if (!printable) {
      throw SqlException.crashing(
          INVALID_QUERY,
          "Riak cannot EXPLAIN a string column beside NULL or a value of another type");
    }
  }

  private static @Nullable Condition dated(
      Statement.Select select, TableSchema schema, ZoneOffset zone) throws SqlException {
    Condition where = select.where();
    return where == null ? null : DateStrings.resolve(select.version(), where, schema, zone);
  }

  private static Scan compile(
      Statement.Select select, @Nullable Condition where, TableSchema schema, InstantSource clock)
      throws SqlException {
    Shape shape = ShapeReader.read(select, schema);
    if (where == null) {
      throw SqlException.rejected(INVALID_QUERY, "The query must have a where clause.");
    }
    if (select.version() == RiakVersion.TS_1_5) {
      return KeyRange.scan(where, schema, shape, select);
    }
    Condition folded = WhereArithmetic.fold(where, schema, clock);
    if (shape.kind() == Shape.Kind.ORDER_STATISTICS) {
      Condition notNull = new Condition.NullTest(shape.columns().get(0).name(), false);
      folded = new Condition.And(notNull, folded);
    }
    List<Expr> columns = new ArrayList<>(select.columns().size());
    for (Expr column : select.columns()) {
      columns.add(Functions.withConstantsFolded(column));
    }
    return KeyRange.scan(folded, schema, shape, select.withColumns(List.copyOf(columns)));
  }

  private static void requireQuanta(Scan scan) throws SqlException {
    if (scan.quanta() == 0) {
      throw SqlException.crashing(
          INVALID_QUERY, "Riak cannot scan a range that lies within one quantum before 1970");
    }
  }

  private static void requireKnownColumns(Statement.Select select, TableSchema schema)
      throws SqlException {
    for (int i = 0; i < select.columns().size(); i++) {
      if (select.columns().get(i) instanceof Expr.ColumnRef column
          && schema.column(column.name()) == null) {
        throw invalid(
            select.version(), "unexpected_select_field: unexpected field in select clause.");
      }
      if (select.columns().get(i) instanceof Expr.Call call && !Functions.hasItsArity(call)) {
        throw invalid(select.version(), "Function called with the wrong number of arguments.");
      }
    }
    for (int i = 0; i < select.orderBy().size(); i++) {
      String column = select.orderBy().get(i).column();
      if (schema.column(column) == null && !column.equals("*")) {
        throw invalid(
            select.version(), "unexpected_orderby_field: unknown column in order-by clause.");
      }
    }
  }

  private static void requireValid(Condition where, RiakVersion version, TableSchema schema)
      throws SqlException {
    Condition faulty = Conditions.find(where, leaf -> fault(leaf, version, schema) != null);
    if (faulty == null) {
      return;
    }
    // Riak takes this for a column's name when it checks names, and at no later step.
    if (Conditions.any(where, leaf -> Conditions.column(leaf).equals("*"))) {
      throw SqlException.dangerous(INVALID_QUERY, "* cannot be part of a where clause");
    }
    throw invalid(version, String.valueOf(fault(faulty, version, schema)));
  }

  private static @Nullable String fault(Condition leaf, RiakVersion version, TableSchema schema) {
    if (leaf instanceof Condition.Columnless c) {
      return computesWithColumn(c.left()) || computesWithColumn(c.right())
          ? COLUMN_ARITHMETIC
          : null;
    }
    if (leaf instanceof Condition.Computed computed) {
      if (computed.operand() instanceof Expr.ColumnRef) {
        return "Comparing or otherwise operating on two fields is not supported";
      }
      if (version == RiakVersion.TS_1_5) {
        return "subexpressions_not_supported: expressions in where clause operators are not"
            + " supported.";
      }
      if (!(computed.operand() instanceof Expr.Arithmetic)) {
        return "incompatible_type: a column cannot be compared to a function or a negation in where"
            + " clause. Riak takes now() there only as part of arithmetic, such as now() + 0.";
      }
      if (computesWithColumn(computed.operand())) {
        return COLUMN_ARITHMETIC;
      }
    }
    Column column = schema.column(Conditions.column(leaf));
    if (column == null) {
      return "unexpected_where_field: unexpected field in where clause.";
    }
    if (!(leaf instanceof Condition.Comparison c)) {
      return null;
    }
    if (!column.type().holds(c.value())) {
      return "incompatible_type: a field of type "
          + column.type()
          + " cannot be compared to a value of another type in where clause.";
    }
    boolean unordered = c.value() instanceof Value.Bytes || c.value() instanceof Value.Bool;
    return unordered && c.operator().isBound()
        ? "incompatible_operator: a field of type " + column.type() + " can use only = and !=."
        : null;
  }

  /** A column is always the left operand of some operator, if it is an operand at all. */
  private static boolean computesWithColumn(Expr expr) {
    return expr instanceof Expr.Arithmetic arithmetic
        && (arithmetic.left() instanceof Expr.ColumnRef
            || computesWithColumn(arithmetic.left())
            || computesWithColumn(arithmetic.right()));
  }

  private static boolean isComputedToNull(Condition leaf) {
    return leaf instanceof Condition.Computed c && !(c.operand() instanceof Expr.Arithmetic);
  }

  private static boolean isPrintable(Condition leaf, TableSchema schema, boolean nullIsWord) {
    Column column = schema.column(Conditions.column(leaf));
    if (leaf instanceof Condition.Comparison c) {
      // Riak's compiler rejects an unknown column here, but not in a null test.
      return column == null || isPrintable(column.type(), c.value(), nullIsWord);
    }
    return column != null && column.type() != ColumnType.VARCHAR;
  }

  /** EXPLAIN prints a value by its column's type. Only the two types of bytes are particular. */
  private static boolean isPrintable(ColumnType type, Value value, boolean nullIsWord) {
    if (nullIsWord && value instanceof Value.Null) {
      return true;
    }
    return switch (type) {
      case VARCHAR -> value instanceof Value.Bytes;
      case BLOB ->
          value instanceof Value.Bytes
              || (ColumnType.SINT64.holds(value) && Integers.wide(value).signum() >= 0);
      default -> true;
    };
  }

  /** Riak TS 1.5.2 starts each of these faults on a new line. */
  private static SqlException invalid(RiakVersion version, String fault) {
    return SqlException.rejected(
        INVALID_QUERY, (version == RiakVersion.TS_1_5 ? "\n" : "") + fault);
  }
}
