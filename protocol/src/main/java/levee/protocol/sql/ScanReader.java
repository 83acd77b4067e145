package levee.protocol.sql;

import static levee.protocol.sql.SqlException.INVALID_QUERY;

import java.time.ZoneOffset;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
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
  private ScanReader() {}

  /**
   * Reads a SELECT against its table.
   *
   * @param defaultZone the cluster's, which counts only if the statement {@link
   *     Statement#usesDefaultZone}
   * @param cover the range in the request's cover context, which replaces the statement's
   */
  public static Scan read(
      Statement.Select select,
      TableSchema schema,
      ZoneOffset defaultZone,
      @Nullable TimeRange cover)
      throws SqlException {
    Condition where = dated(select, schema, defaultZone);
    if (where != null) {
      SqlException fault = firstFault(where, schema);
      if (fault != null) {
        throw fault;
      }
    }
    requireKnownColumns(select, schema);
    Scan scan = compile(select, where, schema);
    if (cover != null) {
      if (scan.range() == null) {
        throw SqlException.crashing(INVALID_QUERY, "a cover context needs a table with a quantum");
      }
      scan = scan.over(cover);
    }
    requireQuanta(scan);
    RunHazards.refuse(scan);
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
    if (where != null && hasComputed(where)) {
      throw SqlException.crashing(INVALID_QUERY, "a column can be compared only with a literal");
    }
    Scan scan = compile(select, where, schema);
    requireQuanta(scan);
    for (int i = 0; i < scan.series().size(); i++) {
      requirePrintable(schema.seriesColumns().get(i), scan.series().get(i));
    }
    for (Condition filter : scan.filters()) {
      requirePrintable(filter, schema);
    }
  }

  private static @Nullable Condition dated(
      Statement.Select select, TableSchema schema, ZoneOffset zone) throws SqlException {
    Condition where = select.where();
    return where == null ? null : DateStrings.resolve(where, schema, zone);
  }

  private static Scan compile(
      Statement.Select select, @Nullable Condition where, TableSchema schema) throws SqlException {
    Shape shape = ShapeReader.read(select, schema);
    if (where == null) {
      throw SqlException.rejected(INVALID_QUERY, "The query must have a where clause.");
    }
    return KeyRange.scan(where, schema, shape, select);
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
        throw invalid("unexpected_select_field: unexpected field in select clause.");
      }
    }
    for (SortKey key : select.orderBy()) {
      if (schema.column(key.column()) == null && !key.column().equals("*")) {
        throw invalid("unexpected_orderby_field: unknown column in order-by clause.");
      }
    }
  }

  /** Riak collects all such faults before it answers, so a harmful one is thrown at once. */
  private static @Nullable SqlException firstFault(Condition condition, TableSchema schema)
      throws SqlException {
    if (condition instanceof Condition.And and) {
      return either(firstFault(and.left(), schema), firstFault(and.right(), schema));
    }
    if (condition instanceof Condition.Or or) {
      return either(firstFault(or.left(), schema), firstFault(or.right(), schema));
    }
    if (condition instanceof Condition.Computed computed) {
      return invalid(
          computed.operand() instanceof Expr.ColumnRef
              ? "Comparing or otherwise operating on two fields is not supported"
              : "subexpressions_not_supported: expressions in where clause operators are not"
                  + " supported.");
    }
    String name = columnOf(condition);
    Column column = schema.column(name);
    if (column == null) {
      if (name.equals("*")) {
        throw SqlException.dangerous(INVALID_QUERY, "* cannot be part of a where clause");
      }
      return invalid("unexpected_where_field: unexpected field in where clause.");
    }
    if (condition instanceof Condition.Comparison c) {
      if (!column.type().holds(c.value())) {
        return invalid(
            "incompatible_type: a field of type "
                + column.type()
                + " cannot be compared to a value of another type in where clause.");
      }
      if (c.operator().isBound()
          && (c.value() instanceof Value.Bytes || c.value() instanceof Value.Bool)) {
        return invalid(
            "incompatible_operator: a field of type " + column.type() + " can use only = and !=.");
      }
    }
    return null;
  }

  private static @Nullable SqlException either(
      @Nullable SqlException first, @Nullable SqlException second) {
    return first != null ? first : second;
  }

  private static String columnOf(Condition leaf) {
    return leaf instanceof Condition.NullTest test
        ? test.column()
        : ((Condition.Comparison) leaf).column();
  }

  private static boolean hasComputed(Condition condition) {
    if (condition instanceof Condition.And and) {
      return hasComputed(and.left()) || hasComputed(and.right());
    }
    if (condition instanceof Condition.Or or) {
      return hasComputed(or.left()) || hasComputed(or.right());
    }
    return condition instanceof Condition.Computed;
  }

  private static void requirePrintable(Condition filter, TableSchema schema) throws SqlException {
    if (filter instanceof Condition.And and) {
      requirePrintable(and.left(), schema);
      requirePrintable(and.right(), schema);
    } else if (filter instanceof Condition.Or or) {
      requirePrintable(or.left(), schema);
      requirePrintable(or.right(), schema);
    } else {
      Column column = schema.column(columnOf(filter));
      if (filter instanceof Condition.Comparison c) {
        if (column != null) {
          requirePrintable(column, c.value());
        }
      } else if (column == null || column.type() == ColumnType.VARCHAR) {
        throw SqlException.crashing(
            INVALID_QUERY, "Riak cannot EXPLAIN a null test on a varchar or an unknown column");
      }
    }
  }

  /** EXPLAIN prints a value by its column's type. Only the two types of bytes are particular. */
  private static void requirePrintable(Column column, Value value) throws SqlException {
    boolean printable =
        switch (column.type()) {
          case VARCHAR -> value instanceof Value.Bytes;
          case BLOB ->
              value instanceof Value.Bytes
                  || (ColumnType.SINT64.holds(value) && Integers.wide(value).signum() >= 0);
          default -> true;
        };
    if (!printable) {
      throw SqlException.crashing(INVALID_QUERY, "a string column is compared with another type");
    }
  }

  /** Riak starts each of these faults on a new line. */
  private static SqlException invalid(String fault) {
    return SqlException.rejected(INVALID_QUERY, "\n" + fault);
  }
}
