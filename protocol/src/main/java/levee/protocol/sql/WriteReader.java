package levee.protocol.sql;

import static levee.protocol.sql.SqlException.INVALID_DELETE;
import static levee.protocol.sql.SqlException.INVALID_INSERT;

import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.KeyColumn;
import levee.protocol.schema.Quantum;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.Value;

/**
 * Works out what an INSERT or a DELETE touches. One that fails here touches nothing, and may still
 * be relayed for Riak's own answer unless the error is {@link SqlException#harmful}.
 */
public final class WriteReader {
  private WriteReader() {}

  /** The rows that an INSERT writes, with every column in the table's order. */
  public static List<List<Value>> rows(
      Statement.Insert insert, TableSchema schema, ZoneOffset defaultZone) throws SqlException {
    List<String> tableOrder = schema.columns().stream().map(Column::name).toList();
    List<String> named = completed(insert.columns(), tableOrder);
    int[] sources = tableOrder.stream().mapToInt(named::indexOf).toArray();
    boolean inOrder = named.equals(tableOrder);
    if (!named.containsAll(tableOrder)
        && insert.rows().stream().anyMatch(cells -> cells.size() > named.size())) {
      throw SqlException.crashing(INVALID_INSERT, "too many values in a row");
    }
    List<List<Value>> rows = new ArrayList<>(insert.rows().size());
    for (List<Expr> cells : insert.rows()) {
      // When Riak has to reorder a row, it drops any values past the last column without a word.
      boolean tooLong = inOrder && cells.size() > sources.length;
      rows.add(tooLong ? List.of() : row(insert.version(), cells, sources, schema, defaultZone));
    }
    if (rows.stream().anyMatch(row -> row.size() < sources.length)) {
      throw SqlException.rejected(INVALID_INSERT, "a row has too many values, or a name for one");
    }
    for (int i = 0; i < rows.size(); i++) {
      if (!isValid(rows.get(i), schema)) {
        String where =
            insert.version() == RiakVersion.TS_1_5 ? "found at row index(es) " : "at column(s) ";
        throw SqlException.rejected(SqlException.INVALID_ROW, "Invalid data " + where + (i + 1));
      }
    }
    return rows;
  }

  /** The local key of the row that a DELETE removes: the series comes first, then the time. */
  public static List<Value> key(Statement.Delete delete, TableSchema schema, ZoneOffset defaultZone)
      throws SqlException {
    List<Condition> conjuncts =
        Conditions.conjuncts(
            List.of(DateStrings.resolve(delete.version(), delete.where(), schema, defaultZone)));
    List<Condition.Comparison> equalities = new ArrayList<>();
    for (Condition conjunct : conjuncts) {
      if (conjunct instanceof Condition.Columnless) {
        throw SqlException.crashing(INVALID_DELETE, "each condition needs a bare column");
      }
      if (conjunct instanceof Condition.Computed c && c.operator() == Condition.Operator.EQUAL) {
        if (c.operand() instanceof Expr.ColumnRef || c.operand() instanceof Expr.Arithmetic) {
          throw SqlException.crashing(INVALID_DELETE, "a key column can equal only a literal");
        }
        equalities.add(new Condition.Comparison(c.column(), c.operator(), Value.NULL));
      }
      if (conjunct instanceof Condition.Comparison c && c.operator() == Condition.Operator.EQUAL) {
        equalities.add(c);
      }
    }
    List<Value> key = new ArrayList<>();
    for (KeyColumn column : schema.localKey()) {
      equalities.stream()
          .filter(c -> c.column().equals(column.column().name()))
          .findAny()
          .ifPresent(c -> key.add(c.value()));
    }
    if (key.size() != schema.localKey().size() || key.size() != conjuncts.size()) {
      throw SqlException.rejected(
          INVALID_DELETE, "Unable to get delete key: each column of the local key needs one =");
    }
    Quantum quantum = schema.quantum();
    // Riak TS 3.0 checks the time if the quantum is in days, and then finds nothing to delete.
    if (quantum != null
        && (delete.version() == RiakVersion.TS_1_5 || quantum.unit() != 'd')
        && !ColumnType.TIMESTAMP.holds(key.get(schema.seriesColumns().size()))) {
      throw SqlException.crashing(INVALID_DELETE, "the time must be an integer or a date");
    }
    return List.copyOf(key);
  }

  /** The columns that a row's values stand for. Values may run on into those not named. */
  private static List<String> completed(List<String> named, List<String> tableOrder)
      throws SqlException {
    if (!tableOrder.containsAll(named)) {
      throw named.contains("*")
          ? SqlException.crashing(INVALID_INSERT, "* cannot be inserted")
          : SqlException.rejected(INVALID_INSERT, "undefined fields");
    }
    if (named.size() == tableOrder.size()) {
      return named;
    }
    List<String> all = new ArrayList<>(named);
    tableOrder.stream().filter(column -> !named.contains(column)).forEach(all::add);
    return all;
  }

  /** Stops short at a cell that is a name. */
  private static List<Value> row(
      RiakVersion version, List<Expr> cells, int[] sources, TableSchema schema, ZoneOffset zone)
      throws SqlException {
    List<Value> row = new ArrayList<>(sources.length);
    for (int i = 0; i < sources.length; i++) {
      if (sources[i] < 0 || sources[i] >= cells.size()) {
        row.add(Value.NULL);
      } else if (!(cells.get(sources[i]) instanceof Expr.Literal literal)) {
        break;
      } else if (literal.value() instanceof Value.Bytes text
          && schema.columns().get(i).type() == ColumnType.TIMESTAMP) {
        long ms = DateStrings.toMs(version, text.value(), false, zone, SqlException.INVALID_QUERY);
        row.add(new Value.Int(ms));
      } else {
        row.add(literal.value());
      }
    }
    return row;
  }

  private static boolean isValid(List<Value> row, TableSchema schema) {
    for (int i = 0; i < row.size(); i++) {
      Column column = schema.columns().get(i);
      Value value = row.get(i);
      boolean valid =
          value instanceof Value.Null
              ? schema.nullable().contains(column.name())
              : column.type().holds(value)
                  && (column.type() != ColumnType.TIMESTAMP || Integers.wide(value).signum() > 0);
      if (!valid) {
        return false;
      }
    }
    return true;
  }
}
