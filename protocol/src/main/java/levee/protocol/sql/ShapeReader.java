package levee.protocol.sql;

import static levee.protocol.sql.SqlException.INVALID_QUERY;

import java.util.ArrayList;
import java.util.List;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.Value;

/** Checks and types a select list, as Riak's compiler does. */
final class ShapeReader {
  private ShapeReader() {}

  static Shape read(Statement.Select select, TableSchema schema) throws SqlException {
    List<Expr> list = select.columns();
    boolean aggregates = false;
    boolean statistics = false;
    for (int i = 0; i < list.size(); i++) {
      Expr.Call statistic = Functions.asStatistic(list.get(i));
      if (statistic == null) {
        aggregates |= compile(list.get(i), select.version(), schema, false);
      } else {
        statistics = true;
        compileArguments(statistic, select.version(), schema);
      }
    }
    if (statistics) {
      return orderStatistics(select, schema);
    }
    Shape.Kind kind = aggregates ? Shape.Kind.AGGREGATE : Shape.Kind.ROWS;
    Shape shape =
        new Shape(
            select.groupBy().isEmpty() ? kind : Shape.Kind.GROUPS,
            columns(list, schema),
            select.groupBy(),
            select.orderBy(),
            select.limit(),
            select.offset());
    if (select.version() != RiakVersion.TS_1_5 && !groupsByColumns(select, schema)) {
      throw rejected("Error in group by clause, a column does not exist in the table.");
    }
    if (shape.buffered() && shape.kind() != Shape.Kind.ROWS) {
      throw SqlException.rejected(
          INVALID_QUERY,
          "ORDER BY/LIMIT/OFFSET clauses not supported for queries containing an aggregate"
              + " function.");
    }
    List<SortKey> orderBy = shape.orderBy();
    if (orderBy.size() > 1
        && orderBy.stream().map(SortKey::column).distinct().count() < orderBy.size()) {
      throw SqlException.rejected(
          INVALID_QUERY, "A column appears more than once in ORDER BY list");
    }
    return shape;
  }

  static boolean groupsByColumns(Statement.Select select, TableSchema schema) {
    for (Expr key : select.groupBy()) {
      String name =
          key instanceof Expr.TimeBucket bucket ? bucket.column() : ((Expr.ColumnRef) key).name();
      if (schema.column(name) == null) {
        return false;
      }
    }
    return true;
  }

  /** Riak sorts the one column that they all read, and names the result after it. */
  private static Shape orderStatistics(Statement.Select select, TableSchema schema)
      throws SqlException {
    String functions = "Inverse distribution functions (PERCENTILE_*, MODE) cannot be used with ";
    List<Column> columns = new ArrayList<>();
    for (Expr entry : select.columns()) {
      if (Functions.asStatistic(entry) != null) {
        ColumnType type = type(entry, schema);
        columns.add(new Column(Functions.orderStatistic(entry).column(), type));
      }
    }
    if (select.limit().isPresent() || !select.orderBy().isEmpty()) {
      throw rejected(functions + "any of ORDER BY, LIMIT or OFFSET clauses.");
    }
    if (!select.groupBy().isEmpty()) {
      throw rejected(functions + "GROUP BY clause or other aggregating window functions.");
    }
    require(select.where() != null, "The query must have a where clause.");
    if (columns.stream().map(Column::name).distinct().count() > 1) {
      throw rejected(
          "Multiple inverse distribution functions (PERCENTILE_*, MODE) must all have the same"
              + " column argument.");
    }
    if (columns.size() < select.columns().size()) {
      throw rejected(functions + "other columns in SELECT clause.");
    }
    return new Shape(
        Shape.Kind.ORDER_STATISTICS, List.copyOf(columns), List.of(), List.of(), select.limit(), 0);
  }

  /**
   * Refuses the forms on which Riak's compiler crashes.
   *
   * @return whether the expression holds an aggregate
   */
  private static boolean compile(Expr expr, RiakVersion version, TableSchema schema, boolean inCall)
      throws SqlException {
    Expr.Call call = Functions.asCall(expr);
    if (call != null) {
      boolean aggregates = expr instanceof Expr.Aggregate;
      require(!(aggregates && inCall), "aggregate functions cannot be nested");
      require(
          Functions.asStatistic(call) == null,
          "MEDIAN, MODE and the percentiles cannot be part of an expression");
      compileArguments(call, version, schema);
      return aggregates;
    }
    if (expr instanceof Expr.Arithmetic arithmetic) {
      require(
          !(inCall && arithmetic.left() instanceof Expr.Arithmetic),
          "inside a function, Riak cannot take arithmetic as the left side of more arithmetic");
      boolean left = compile(arithmetic.left(), version, schema, inCall);
      return compile(arithmetic.right(), version, schema, inCall) || left;
    }
    if (expr instanceof Expr.Negate negate) {
      require(
          !(negate.operand() instanceof Expr.Arithmetic),
          "Riak cannot negate arithmetic: multiply it by -1");
      return compile(negate.operand(), version, schema, inCall);
    }
    if (expr instanceof Expr.ColumnRef column) {
      if (version == RiakVersion.TS_1_5) {
        require(schema.column(column.name()) != null, "unknown column in the select list");
      } else if (column.name().equals("*")) {
        throw SqlException.dangerous(INVALID_QUERY, "* cannot be part of an expression");
      }
    } else if (expr instanceof Expr.Literal literal) {
      require(!(literal.value() instanceof Value.Null), "a type's name cannot be selected");
    }
    return false;
  }

  private static void compileArguments(Expr.Call call, RiakVersion version, TableSchema schema)
      throws SqlException {
    require(Functions.hasItsArity(call), "a function has the wrong number of arguments");
    for (Expr argument : call.arguments()) {
      compile(argument, version, schema, true);
    }
  }

  private static SqlException rejected(String message) {
    return SqlException.rejected(INVALID_QUERY, message);
  }

  private static void require(boolean condition, String message) throws SqlException {
    if (!condition) {
      throw SqlException.crashing(INVALID_QUERY, message);
    }
  }

  private static List<Column> columns(List<Expr> list, TableSchema schema) throws SqlException {
    if (list.size() == 1 && list.get(0) instanceof Expr.AllColumns) {
      return schema.columns();
    }
    List<Column> columns = new ArrayList<>(list.size());
    for (int i = 0; i < list.size(); i++) {
      Expr expr = list.get(i);
      if (expr instanceof Expr.AllColumns) {
        columns.addAll(schema.columns());
      } else if (expr instanceof Expr.ColumnRef column) {
        columns.add(column(column, schema));
      } else {
        columns.add(new Column(ColumnNames.of(expr), type(expr, schema)));
      }
    }
    return List.copyOf(columns);
  }

  private static Column column(Expr.ColumnRef column, TableSchema schema) throws SqlException {
    Column found = schema.column(column.name());
    if (found == null) {
      throw rejected("Unknown column in the select list.");
    }
    return found;
  }

  static ColumnType type(Expr expr, TableSchema schema) throws SqlException {
    if (expr instanceof Expr.ColumnRef column) {
      return column(column, schema).type();
    }
    if (expr instanceof Expr.Negate negate) {
      return type(negate.operand(), schema);
    }
    if (expr instanceof Expr.Aggregate aggregate) {
      return type(aggregate, schema);
    }
    Expr.Call call = Functions.asCall(expr);
    if (call != null) {
      return type(call, schema);
    }
    if (expr instanceof Expr.Arithmetic arithmetic) {
      ColumnType left = type(arithmetic.left(), schema);
      ColumnType right = type(arithmetic.right(), schema);
      if (!isNumber(left) || !isNumber(right)) {
        throw SqlException.rejected(INVALID_QUERY, "arithmetic takes only sint64 and double");
      }
      return left == right ? left : ColumnType.DOUBLE;
    }
    Value value = ((Expr.Literal) expr).value();
    if (value instanceof Value.Bytes) {
      return ColumnType.VARCHAR;
    }
    if (value instanceof Value.Bool) {
      return ColumnType.BOOLEAN;
    }
    return value instanceof Value.Real ? ColumnType.DOUBLE : ColumnType.SINT64;
  }

  private static ColumnType type(Expr.Aggregate aggregate, TableSchema schema) throws SqlException {
    ColumnType argument =
        aggregate.argument() instanceof Expr.AllColumns ? null : type(aggregate.argument(), schema);
    if (aggregate.function() == Expr.Function.COUNT) {
      return ColumnType.SINT64;
    }
    if (argument == null || !(isNumber(argument) || argument == ColumnType.TIMESTAMP)) {
      throw wrongArguments();
    }
    return switch (aggregate.function()) {
      case SUM, MIN, MAX -> argument;
      default -> ColumnType.DOUBLE;
    };
  }

  /** The type of any function but an aggregate. */
  private static ColumnType type(Expr.Call call, TableSchema schema) throws SqlException {
    if (call.arguments().contains(Expr.ALL)) {
      throw wrongArguments();
    }
    if (call.function().equals(Expr.Call.NOW)) {
      return ColumnType.TIMESTAMP;
    }
    ColumnType first = type(call.arguments().get(0), schema);
    ColumnType second = call.arguments().size() < 2 ? null : type(call.arguments().get(1), schema);
    boolean fits =
        call.function().equals(Expr.Call.TIME)
            ? first == ColumnType.TIMESTAMP && second == ColumnType.SINT64
            : (isNumber(first) || first == ColumnType.TIMESTAMP)
                && (second == null || second == ColumnType.DOUBLE);
    if (!fits) {
      throw wrongArguments();
    }
    return call.function().equals(Expr.Statistic.PERCENTILE_CONT.name())
        ? ColumnType.DOUBLE
        : first;
  }

  private static SqlException wrongArguments() {
    return rejected("Function called with arguments of the wrong type.");
  }

  static boolean isNumber(ColumnType type) {
    return type == ColumnType.SINT64 || type == ColumnType.DOUBLE;
  }
}
