package levee.protocol.sql;

import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.KeyColumn;
import levee.protocol.schema.Quantum;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.sql.Condition.Comparison;
import levee.protocol.sql.Condition.Operator;
import org.jspecify.annotations.Nullable;

/**
 * Writes Levee's own statements. A range is given exactly when the table has a quantum. It is
 * written from 0 at the earliest, since no row is older and Riak crashes on some ranges that are.
 * The caller keeps its {@link Quantum#span} under the cluster's limit.
 */
public final class SqlWriter {
  private SqlWriter() {}

  public static ByteString describe(String table) {
    return new SqlText().raw("DESCRIBE ").name(table).toBytes();
  }

  /**
   * A SELECT that shows whether its sender may read a table. Riak checks permission first, and then
   * rejects it for having no WHERE clause, so it scans nothing and waits for no query worker.
   */
  public static ByteString permissionProbe(String table) {
    return new SqlText().raw("SELECT * FROM ").name(table).toBytes();
  }

  /** Fetches every row of a series in a range. */
  public static ByteString rows(TableSchema schema, List<Value> series, @Nullable TimeRange range) {
    return select(List.of(Expr.ALL), schema, keys(schema, series, range)).toBytes();
  }

  /** Names a range of some series of the table, for its coverage plan. */
  public static ByteString anyRows(TableSchema schema, TimeRange range) {
    return rows(
        schema, schema.seriesColumns().stream().map(key -> anyValue(key.type())).toList(), range);
  }

  /** Counts the rows of a scan's series that pass its filters, in a range. */
  public static ByteString count(Scan scan, @Nullable TimeRange range) {
    return select(scan, range, List.of(Expr.COUNT_ALL), List.of());
  }

  /** Reads every row of a scan's series and range, and returns none. */
  public static ByteString probe(Scan scan, ProbeFilter filter) {
    List<Condition> conjuncts = conjuncts(scan, scan.range(), List.of(rejectingAll(scan, filter)));
    return select(List.of(Expr.COUNT_ALL), scan.schema(), conjuncts).toBytes();
  }

  private static Condition rejectingAll(Scan scan, ProbeFilter filter) {
    List<KeyColumn> key = scan.schema().localKey();
    if (filter == ProbeFilter.NULL_KEY) {
      return new Condition.NullTest(key.get(key.size() - 1).column().name(), true);
    }
    for (int i = 0; filter == ProbeFilter.OTHER_KEY && i < scan.series().size(); i++) {
      Value value = scan.series().get(i);
      if (equalsItself(value)) {
        String column = scan.schema().seriesColumns().get(i).name();
        return new Comparison(column, Operator.NOT_EQUAL, value);
      }
    }
    // Riak merges equal sides of an OR, and would take what is left for the series.
    Column first = key.get(0).column();
    return new Condition.Or(
        contradiction(first, anyValue(first.type())),
        contradiction(first, anotherValue(first.type())));
  }

  /** In 3.0's filters, text with a zero byte differs from itself, so every row would pass. */
  private static boolean equalsItself(Value value) {
    return RowFilter.upToZeroByte(value).equals(value) && !(value instanceof Value.BigInt);
  }

  /** A scan's own query over another range, without its ORDER BY, LIMIT and OFFSET. */
  public static ByteString select(Scan scan, @Nullable TimeRange range) {
    return select(scan, range, scan.select().columns(), scan.shape().groupBy());
  }

  /** A scan's series and filters, with another range, select list and grouping. */
  public static ByteString select(
      Scan scan, @Nullable TimeRange range, List<Expr> columns, List<Expr> groupBy) {
    if (scan.isFilteredByLevee()) {
      throw new IllegalArgumentException("the scan's filters must not reach a node");
    }
    SqlText sql = select(columns, scan.schema(), conjuncts(scan, range, scan.filters()));
    for (int i = 0; i < groupBy.size(); i++) {
      sql.raw(i == 0 ? " GROUP BY " : ", ").expr(groupBy.get(i));
    }
    return sql.toBytes();
  }

  static String filterKey(List<Condition> filters) {
    return filters.stream()
        .map(filter -> new SqlText().condition(filter).toString())
        .sorted()
        .distinct()
        .collect(Collectors.joining(" AND "));
  }

  private static SqlText select(List<Expr> columns, TableSchema schema, List<Condition> conjuncts) {
    SqlText sql = new SqlText();
    for (int i = 0; i < columns.size(); i++) {
      sql.raw(i == 0 ? "SELECT " : ", ").expr(columns.get(i));
    }
    sql.raw(" FROM ").name(schema.name());
    for (int i = 0; i < conjuncts.size(); i++) {
      sql.raw(i == 0 ? " WHERE " : " AND ").condition(conjuncts.get(i));
    }
    return sql;
  }

  private static List<Condition> keys(
      TableSchema schema, List<Value> series, @Nullable TimeRange range) {
    Quantum quantum = schema.quantum();
    if (series.size() != schema.seriesColumns().size() || (quantum == null) != (range == null)) {
      throw new IllegalArgumentException("the series and range do not fit the table's key");
    }
    List<Condition> keys = new ArrayList<>();
    for (int i = 0; i < series.size(); i++) {
      keys.add(new Comparison(schema.seriesColumns().get(i).name(), Operator.EQUAL, series.get(i)));
    }
    if (quantum != null && range != null) {
      Value from = new Value.Int(Math.max(0, range.fromMs()));
      Value to = new Value.Int(Math.max(0, range.toMs()));
      keys.add(new Comparison(quantum.column(), Operator.GREATER_OR_EQUAL, from));
      keys.add(new Comparison(quantum.column(), Operator.LESS_OR_EQUAL, to));
    }
    return keys;
  }

  /**
   * Arranges the clause so that Riak's parser never sorts it (see {@link WhereOrder}): at most one
   * OR, which comes first. That OR holds every filter that is an OR itself, or that Riak could take
   * for a part of the key. Its other side is never true, and stands there twice, because Riak
   * rejects an OR whose first side, once sorted, compares the time.
   */
  private static List<Condition> conjuncts(
      Scan scan, @Nullable TimeRange range, List<Condition> filters) {
    TableSchema schema = scan.schema();
    List<Condition> conjuncts = keys(schema, scan.series(), range);
    Condition sheltered = null;
    for (Condition filter : filters) {
      if (filter instanceof Condition.Or || looksLikeKey(filter, schema)) {
        sheltered = sheltered == null ? filter : new Condition.And(sheltered, filter);
      } else {
        conjuncts.add(filter);
      }
    }
    if (sheltered != null) {
      Column first = schema.localKey().get(0).column();
      Condition never = never(first, filters);
      conjuncts.add(0, new Condition.Or(never, new Condition.Or(never, sheltered)));
    }
    return conjuncts;
  }

  /** In 1.5.2, no row passes a filter that has both a null test and a comparison of one number. */
  private static Condition never(Column key, List<Condition> filters) {
    if (filters.stream().anyMatch(filter -> testsForNull(filter, key.name()))) {
      return new Condition.NullTest(key.name(), true);
    }
    return contradiction(key, anyValue(key.type()));
  }

  static Condition contradiction(Column key, Value value) {
    return new Condition.And(
        new Comparison(key.name(), Operator.EQUAL, value),
        new Comparison(key.name(), Operator.NOT_EQUAL, value));
  }

  private static boolean testsForNull(Condition filter, String column) {
    return Conditions.any(
        filter, leaf -> leaf instanceof Condition.NullTest test && test.column().equals(column));
  }

  static Value anyValue(ColumnType type) {
    return switch (type) {
      case VARCHAR, BLOB -> Value.text("levee");
      case SINT64, TIMESTAMP -> new Value.Int(1);
      case DOUBLE -> new Value.Real(1);
      case BOOLEAN -> new Value.Bool(true);
    };
  }

  private static Value anotherValue(ColumnType type) {
    return switch (type) {
      case VARCHAR, BLOB -> Value.text("probe");
      case SINT64, TIMESTAMP -> new Value.Int(2);
      case DOUBLE -> new Value.Real(2);
      case BOOLEAN -> new Value.Bool(false);
    };
  }

  private static boolean looksLikeKey(Condition filter, TableSchema schema) {
    if (!(filter instanceof Comparison c)) {
      return false;
    }
    if (c.operator() == Operator.EQUAL) {
      return schema.seriesColumns().stream().anyMatch(key -> key.name().equals(c.column()));
    }
    Quantum quantum = schema.quantum();
    return c.operator().isBound() && quantum != null && quantum.column().equals(c.column());
  }
}
