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

  static boolean isNumber(ColumnType type) {
    return type == ColumnType.SINT64 || type == ColumnType.DOUBLE;
  }
}
