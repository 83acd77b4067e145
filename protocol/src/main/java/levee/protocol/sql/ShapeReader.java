package levee.protocol.sql;

import static levee.protocol.sql.SqlException.INVALID_QUERY;

import java.util.ArrayList;
import java.util.List;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.Value;

/** Checks and types a select list, as Riak's compiler does. */
final class ShapeReader {
  private ShapeReader() {}

  static Shape read(Statement.Select select, TableSchema schema) throws SqlException {
    List<Expr> list = select.columns();
    boolean aggregates = false;
    for (int i = 0; i < list.size(); i++) {
      aggregates |= compile(list.get(i), schema, false);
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

  /**
   * Refuses what compiles but, from the first row on, kills a query worker or the manager of the
   * query buffers. The client then waits in vain, and often so do others.
   */
  static void requireRunnable(Shape shape, Statement.Select select, TableSchema schema)
      throws SqlException {
    if (shape.offset() < 0) {
      throw SqlException.dangerous(SqlException.QUERY_BUFFER, "OFFSET must not be negative");
    }
    for (SortKey key : shape.orderBy()) {
      if (shape.columns().stream().noneMatch(column -> column.name().equals(key.column()))) {
        throw SqlException.dangerous(
            SqlException.QUERY_BUFFER, "each ORDER BY column must be in the select list");
      }
    }
    for (String group : shape.groupBy()) {
      if (schema.column(group) == null) {
        throw SqlException.dangerous(INVALID_QUERY, "unknown column in GROUP BY");
      }
    }
    for (int i = 0; i < select.columns().size(); i++) {
      Expr expr = select.columns().get(i);
      if (expr instanceof Expr.AllColumns
          && shape.kind() != Shape.Kind.ROWS
          && schema.columns().size() > 1) {
        throw SqlException.dangerous(INVALID_QUERY, "* cannot be selected beside an aggregate");
      }
      if (negatesNoNumber(expr, schema)) {
        throw SqlException.dangerous(INVALID_QUERY, "only a number can be negated");
      }
    }
  }

  /** Whether a literal beyond 64 bits comes back as it stands. */
  static boolean yieldsWideInteger(Expr expr) {
    return expr instanceof Expr.Literal literal && literal.value() instanceof Value.BigInt;
  }

  /**
   * Refuses the forms on which Riak's compiler crashes.
   *
   * @return whether the expression holds an aggregate
   */
  private static boolean compile(Expr expr, TableSchema schema, boolean inAggregate)
      throws SqlException {
    if (expr instanceof Expr.Aggregate aggregate) {
      require(!inAggregate, "aggregate functions cannot be nested");
      compile(aggregate.argument(), schema, true);
      return true;
    }
    if (expr instanceof Expr.Arithmetic arithmetic) {
      require(
          !(inAggregate && arithmetic.left() instanceof Expr.Arithmetic),
          "inside a function, Riak cannot take arithmetic as the left side of more arithmetic");
      boolean left = compile(arithmetic.left(), schema, inAggregate);
      return compile(arithmetic.right(), schema, inAggregate) || left;
    }
    if (expr instanceof Expr.Negate negate) {
      require(
          !(negate.operand() instanceof Expr.Arithmetic),
          "Riak cannot negate arithmetic: multiply it by -1");
      return compile(negate.operand(), schema, inAggregate);
    }
    if (expr instanceof Expr.ColumnRef column) {
      require(schema.column(column.name()) != null, "unknown column in the select list");
    } else if (expr instanceof Expr.Literal literal) {
      require(!(literal.value() instanceof Value.Null), "a type's name cannot be selected");
    }
    return false;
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

  private static Column column(Expr.ColumnRef column, TableSchema schema) {
    return schema.columns().get(schema.indexOf(column.name()));
  }

  private static ColumnType type(Expr expr, TableSchema schema) throws SqlException {
    if (expr instanceof Expr.ColumnRef column) {
      return column(column, schema).type();
    }
    if (expr instanceof Expr.Negate negate) {
      return type(negate.operand(), schema);
    }
    if (expr instanceof Expr.Aggregate aggregate) {
      return type(aggregate, schema);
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
      throw SqlException.rejected(
          INVALID_QUERY, "Function called with arguments of the wrong type.");
    }
    return switch (aggregate.function()) {
      case SUM, MIN, MAX -> argument;
      default -> ColumnType.DOUBLE;
    };
  }

  private static boolean negatesNoNumber(Expr expr, TableSchema schema) throws SqlException {
    if (expr instanceof Expr.Arithmetic arithmetic) {
      return negatesNoNumber(arithmetic.left(), schema)
          || negatesNoNumber(arithmetic.right(), schema);
    }
    if (expr instanceof Expr.Aggregate aggregate) {
      return negatesNoNumber(aggregate.argument(), schema);
    }
    if (expr instanceof Expr.Negate negate) {
      ColumnType type = type(negate.operand(), schema);
      return !(isNumber(type) || type == ColumnType.TIMESTAMP)
          || negatesNoNumber(negate.operand(), schema);
    }
    return false;
  }

  private static boolean isNumber(ColumnType type) {
    return type == ColumnType.SINT64 || type == ColumnType.DOUBLE;
  }
}
