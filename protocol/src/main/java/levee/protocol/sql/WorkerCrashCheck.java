package levee.protocol.sql;

import static levee.protocol.sql.SqlException.INVALID_QUERY;
import static levee.protocol.sql.SqlException.QUERY_BUFFER;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.Value;

/**
 * Finds the scans that compile but, from the first row on, kill one of a node's few query workers,
 * a vnode's worker or the manager of the query buffers. The client then waits in vain, and often so
 * do others.
 */
final class WorkerCrashCheck {
  private static final String ZERO_WIDTH = "the width in time() must not be 0";

  private WorkerCrashCheck() {}

  static void refuse(Scan scan) throws SqlException {
    Shape shape = scan.shape();
    TableSchema schema = scan.schema();
    List<Expr> list = scan.select().columns();
    for (int i = 0; i < list.size(); i++) {
      require(!negatesNoNumber(list.get(i), schema), INVALID_QUERY, "only numbers can be negated");
      require(!hasZeroWidth(list.get(i)), INVALID_QUERY, ZERO_WIDTH);
    }
    if (shape.kind() == Shape.Kind.ROWS && !shape.buffered() && !scan.filtered()) {
      return;
    }
    require(shape.offset() >= 0, QUERY_BUFFER, "OFFSET must not be negative");
    require(
        scan.version() == RiakVersion.TS_1_5 || shape.limit().orElse(0) >= 0,
        QUERY_BUFFER,
        "LIMIT must not be negative");
    for (SortKey key : shape.orderBy()) {
      require(
          shape.columns().stream().anyMatch(column -> column.name().equals(key.column())),
          QUERY_BUFFER,
          "each ORDER BY column must be in the select list");
    }
    require(
        ShapeReader.groupsByColumns(scan.select(), schema),
        INVALID_QUERY,
        "unknown column in GROUP BY");
    for (Expr group : shape.groupBy()) {
      if (group instanceof Expr.TimeBucket bucket) {
        ColumnType type = ShapeReader.type(new Expr.ColumnRef(bucket.column()), schema);
        require(
            type == ColumnType.TIMESTAMP || type == ColumnType.SINT64,
            INVALID_QUERY,
            "GROUP BY time() takes a column of type timestamp or sint64");
        require(bucket.widthMs() != 0, INVALID_QUERY, ZERO_WIDTH);
      }
    }
    for (Condition filter : scan.filters()) {
      require(
          scan.version() != RiakVersion.TS_1_5
              || !Conditions.any(filter, leaf -> !isStorable(leaf, schema)),
          INVALID_QUERY,
          "a filter holds an integer beyond 64 bits, or a time before 1970");
    }
    if (shape.kind() == Shape.Kind.AGGREGATE || shape.kind() == Shape.Kind.GROUPS) {
      refuseAggregation(list, schema, shape.kind() == Shape.Kind.GROUPS);
    }
  }

  /** Whether the expression's value is a literal beyond 64 bits, whatever the row. */
  static boolean yieldsWideInteger(Expr expr) {
    if (expr instanceof Expr.Negate negate) {
      return yieldsWideInteger(negate.operand());
    }
    return expr instanceof Expr.Literal literal && literal.value() instanceof Value.BigInt;
  }

  /**
   * Riak keeps a running value for each aggregate and each other entry. In arithmetic on an
   * aggregate, it takes the table's nth column to mean the nth of those. That gives a wrong number
   * if there is one there, and otherwise a crash.
   */
  private static void refuseAggregation(List<Expr> list, TableSchema schema, boolean grouped)
      throws SqlException {
    List<Expr> running = new ArrayList<>();
    List<Expr> strays = new ArrayList<>();
    for (Expr entry : list) {
      require(
          !(entry instanceof Expr.AllColumns) || schema.columns().size() == 1,
          INVALID_QUERY,
          "* cannot be selected beside an aggregate");
      List<Expr> operands = new ArrayList<>();
      addOperands(entry, operands);
      int before = running.size();
      operands.stream().filter(Expr.Aggregate.class::isInstance).forEach(running::add);
      if (running.size() == before) {
        running.add(entry);
      } else {
        strays.addAll(operands);
      }
    }
    for (Expr stray : strays) {
      if (stray instanceof Expr.ColumnRef column) {
        int index = schema.indexOf(column.name());
        require(
            index < running.size() && runsAsNumber(running.get(index), schema, grouped),
            INVALID_QUERY,
            "arithmetic cannot mix an aggregate with a bare column");
      }
    }
  }

  private static void addOperands(Expr expr, List<Expr> operands) {
    if (expr instanceof Expr.Arithmetic arithmetic) {
      addOperands(arithmetic.left(), operands);
      addOperands(arithmetic.right(), operands);
    } else if (expr instanceof Expr.Negate negate) {
      addOperands(negate.operand(), operands);
    } else {
      operands.add(expr);
    }
  }

  private static boolean runsAsNumber(Expr expr, TableSchema schema, boolean grouped)
      throws SqlException {
    if (expr instanceof Expr.Aggregate aggregate) {
      return switch (aggregate.function()) {
        case COUNT, SUM, MIN, MAX -> true;
        default -> false;
      };
    }
    // Any other entry has no value until a row comes, and only a group is sure to have one.
    return grouped
        && !(expr instanceof Expr.AllColumns)
        && isNumeric(ShapeReader.type(expr, schema));
  }

  /**
   * LevelDB filters with 64 bits, and in Riak TS 1.5.2 for timestamps without a sign. In 3.0 it
   * finds no rows rather than crash.
   */
  private static boolean isStorable(Condition filter, TableSchema schema) {
    if (!(filter instanceof Condition.Comparison c) || !ColumnType.SINT64.holds(c.value())) {
      return true;
    }
    Column column = schema.column(c.column());
    if (column == null || column.type() != ColumnType.TIMESTAMP) {
      return c.value() instanceof Value.Int;
    }
    BigInteger ms = Integers.wide(c.value());
    return ms.signum() >= 0 && ms.bitLength() <= Long.SIZE;
  }

  private static boolean hasZeroWidth(Expr expr) throws SqlException {
    if (expr instanceof Expr.Arithmetic arithmetic) {
      return hasZeroWidth(arithmetic.left()) || hasZeroWidth(arithmetic.right());
    }
    if (expr instanceof Expr.Negate negate) {
      return hasZeroWidth(negate.operand());
    }
    Expr.Call call = Functions.asCall(expr);
    if (call == null || call.arguments().isEmpty()) {
      return false;
    }
    return hasZeroWidth(call.arguments().get(0))
        || (call.function().equals(Expr.Call.TIME)
            && new Value.Int(0).equals(Constants.valueOf(call.arguments().get(1))));
  }

  private static boolean negatesNoNumber(Expr expr, TableSchema schema) throws SqlException {
    if (expr instanceof Expr.Arithmetic arithmetic) {
      return negatesNoNumber(arithmetic.left(), schema)
          || negatesNoNumber(arithmetic.right(), schema);
    }
    if (expr instanceof Expr.Aggregate aggregate) {
      return negatesNoNumber(aggregate.argument(), schema);
    }
    return expr instanceof Expr.Negate negate
        && (!isNumeric(ShapeReader.type(negate.operand(), schema))
            || negatesNoNumber(negate.operand(), schema));
  }

  private static boolean isNumeric(ColumnType type) {
    return ShapeReader.isNumber(type) || type == ColumnType.TIMESTAMP;
  }

  private static void require(boolean condition, int code, String message) throws SqlException {
    if (!condition) {
      throw SqlException.dangerous(code, message);
    }
  }
}
