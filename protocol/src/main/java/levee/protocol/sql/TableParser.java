package levee.protocol.sql;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.KeyColumn;
import levee.protocol.schema.KeyColumn.Order;
import levee.protocol.schema.Quantum;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.Value;
import org.jspecify.annotations.Nullable;

/** Parses one CREATE TABLE or ALTER TABLE, and checks its keys as Riak does. */
final class TableParser {
  private record KeyField(String name, Order order, @Nullable Width quantum) {}

  private record Width(Value interval, String unit) {}

  private final TokenCursor tokens;
  private final List<Column> columns = new ArrayList<>();
  private final Set<String> nullable = new HashSet<>();
  private List<KeyField> partitionKey = List.of();
  private List<KeyField> localKey = List.of();

  private TableParser(TokenCursor tokens) {
    this.tokens = tokens;
  }

  /** Parses what follows CREATE. */
  static Statement.CreateTable parse(TokenCursor tokens) throws SqlException {
    tokens.expect(Token.TABLE);
    String table = SqlParser.table(tokens);
    TableParser parser = new TableParser(tokens);
    tokens.open();
    do {
      parser.element();
    } while (tokens.acceptTerm(Token.COMMA));
    tokens.close();
    Map<String, Value> properties = tokens.accept(Token.WITH) ? parser.properties() : Map.of();
    return new Statement.CreateTable(parser.schema(table), properties);
  }

  /** Parses what follows ALTER. */
  static Statement.AlterTable parseAlter(TokenCursor tokens) throws SqlException {
    tokens.expect(Token.TABLE);
    String table = SqlParser.table(tokens);
    tokens.expect(Token.WITH);
    return new Statement.AlterTable(table, new TableParser(tokens).properties());
  }

  private void element() throws SqlException {
    if (tokens.accept(Token.PRIMARY)) {
      primaryKey();
      return;
    }
    Column column = new Column(tokens.name(), type());
    columns.add(column);
    if (tokens.accept(Token.NOT)) {
      tokens.expect(Token.NULL);
    } else {
      nullable.add(column.name());
    }
  }

  private ColumnType type() throws SqlException {
    return switch (tokens.take()) {
      case VARCHAR -> ColumnType.VARCHAR;
      case SINT64 -> ColumnType.SINT64;
      case DOUBLE -> ColumnType.DOUBLE;
      case TIMESTAMP -> ColumnType.TIMESTAMP;
      case BOOLEAN -> ColumnType.BOOLEAN;
      case BLOB -> ColumnType.BLOB;
      default -> throw tokens.expected("a column's type");
    };
  }

  private void primaryKey() throws SqlException {
    tokens.expect(Token.KEY);
    tokens.open();
    boolean nested = tokens.acceptOpen();
    List<KeyField> partition = keyFields();
    tokens.close();
    require(nested && tokens.accept(Token.COMMA), "No local key specified.");
    List<KeyField> local = keyFields();
    tokens.close();
    if (partitionKey.isEmpty()) {
      partitionKey = partition;
      localKey = local;
    }
  }

  private List<KeyField> keyFields() throws SqlException {
    List<KeyField> fields = new ArrayList<>();
    do {
      fields.add(tokens.accept(Token.QUANTUM) ? quantumField() : plainField());
    } while (tokens.acceptTerm(Token.COMMA));
    return fields;
  }

  private KeyField plainField() throws SqlException {
    String name = tokens.name();
    if (tokens.accept(Token.DESC)) {
      return new KeyField(name, Order.DESC, null);
    }
    return new KeyField(name, tokens.accept(Token.ASC) ? Order.ASC : Order.DEFAULT, null);
  }

  private KeyField quantumField() throws SqlException {
    tokens.open();
    List<Value> arguments = new ArrayList<>();
    do {
      arguments.add(tokens.peek() == Token.NAME ? Value.text(tokens.name()) : tokens.literal());
    } while (tokens.acceptTerm(Token.COMMA));
    tokens.close();
    if (arguments.size() == 3
        && arguments.get(0) instanceof Value.Bytes column
        && arguments.get(2) instanceof Value.Bytes unit) {
      Width width = new Width(arguments.get(1), unit.value().toStringUtf8());
      return new KeyField(column.value().toStringUtf8(), Order.DEFAULT, width);
    }
    throw SqlException.crashing(
        SqlException.SYNTAX, "QUANTUM takes a column, a number and a unit.");
  }

  private Map<String, Value> properties() throws SqlException {
    Map<String, Value> properties = new HashMap<>();
    tokens.open();
    while (tokens.peek() == Token.NAME) {
      String name = tokens.name();
      tokens.expect(Token.EQUAL, "=");
      properties.put(name, tokens.literal());
      if (!tokens.acceptTerm(Token.COMMA)) {
        break;
      }
    }
    tokens.close();
    return Map.copyOf(properties);
  }

  private TableSchema schema(String table) throws SqlException {
    require(!partitionKey.isEmpty(), "Missing primary key");
    List<KeyColumn> local = new ArrayList<>();
    for (KeyField field : localKey) {
      local.add(new KeyColumn(column(field), field.order()));
    }
    List<String> names = localKey.stream().map(KeyField::name).toList();
    require(Set.copyOf(names).size() == names.size(), "Primary key has duplicate fields");
    require(
        names.stream()
            .limit(partitionKey.size())
            .toList()
            .equals(partitionKey.stream().map(KeyField::name).toList()),
        "Local key does not match primary key");
    require(names.stream().noneMatch(nullable::contains), "Primary key has 'null' fields");
    require(
        partitionKey.stream().allMatch(field -> field.order() == Order.DEFAULT),
        "Order can only be used in the local key");
    require(
        localKey.stream().allMatch(field -> field.quantum() == null),
        "The local key cannot hold a quantum function.");
    Quantum quantum = quantum(local.get(partitionKey.size() - 1));
    for (KeyColumn key : local) {
      ColumnType type = key.column().type();
      require(
          !key.descending() || (type != ColumnType.DOUBLE && type != ColumnType.BOOLEAN),
          "Elements in the local key marked descending (DESC) must be of type 'sint64',"
              + " 'timestamp', 'varchar', or 'blob'.");
    }
    int seriesSize = partitionKey.size() - (quantum == null ? 0 : 1);
    List<Column> series = local.stream().limit(seriesSize).map(KeyColumn::column).toList();
    return new TableSchema(table, columns, nullable, series, quantum, local);
  }

  private @Nullable Quantum quantum(KeyColumn last) throws SqlException {
    long count = partitionKey.stream().filter(field -> field.quantum() != null).count();
    if (count == 0) {
      return null;
    }
    require(count == 1, "More than one quantum function in the partition key.");
    Width width = partitionKey.get(partitionKey.size() - 1).quantum();
    if (width == null) {
      throw invalid("The quantum function must be the last element of the partition key.");
    }
    require(
        last.column().type() == ColumnType.TIMESTAMP, "Quantum field must be type of timestamp.");
    require(
        width.unit().length() == 1 && Quantum.unitMs(width.unit().charAt(0)) > 0,
        "Quantum time measure must be d, h, m or s.");
    if (!(width.interval() instanceof Value.Int interval) || interval.value() < 1) {
      throw invalid("Quantum time unit must be a positive integer.");
    }
    return new Quantum(
        last.column().name(), interval.value(), width.unit().charAt(0), last.descending());
  }

  private Column column(KeyField field) throws SqlException {
    for (Column column : columns) {
      if (column.name().equals(field.name())) {
        return column;
      }
    }
    String message = "Primary key includes non-existent fields.";
    throw field.order() == Order.DESC
        ? SqlException.crashing(SqlException.SYNTAX, message)
        : invalid(message);
  }

  private static void require(boolean condition, String message) throws SqlException {
    if (!condition) {
      throw invalid(message);
    }
  }

  private static SqlException invalid(String message) {
    return SqlException.rejected(SqlException.SYNTAX, message);
  }
}
