package levee.testbed.statements;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static levee.testbed.statements.PlantedTable.INSTANTS_MS;

import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;

/**
 * Makes statements for the planted tables: about half of them good, the rest a little wrong. It
 * shares no code with the reader or the writer. Text is built with a character for each byte.
 */
final class StatementGenerator {
  private final Dice dice;
  private final Literals literals;
  private final Sql30 additions;
  private final int percentNew;
  private boolean usesNewSql;

  StatementGenerator(RiakVersion version, long seed) {
    dice = new Dice(seed);
    literals = new Literals(dice);
    additions = new Sql30(dice, literals);
    // An older node gets a little of the new SQL, which it must go on rejecting.
    percentNew = version == RiakVersion.TS_1_5 ? 10 : 75;
  }

  ByteString next() {
    usesNewSql = dice.percent(percentNew);
    if (isNew(1)) {
      return ByteString.copyFrom(additions.alterTable(), ISO_8859_1);
    }
    String sql =
        switch (dice.below(20)) {
          case 0 -> insert();
          case 1 -> dice.percent(50) ? delete() : misspelt(select());
          case 2 -> "EXPLAIN " + select();
          case 3, 4, 5, 6 -> dated();
          case 7 -> misspelt(select());
          default -> select();
        };
    return ByteString.copyFrom(sql, ISO_8859_1);
  }

  /** Whether to put a piece of Riak TS 3.0's SQL in the place of an older one. */
  private boolean isNew(int percent) {
    return usesNewSql && dice.percent(percent);
  }

  private String select() {
    PlantedTable table = dice.pick(PlantedTable.READ);
    TableSchema schema = table.schema();
    String columns = "*";
    String tail = "";
    if (isNew(12)) {
      String column = dice.percent(80) ? number(schema) : anyName(schema);
      columns =
          list(
              1 + dice.below(2),
              () -> dice.percent(5) ? entry(schema) : additions.statistic(column));
    } else if (dice.percent(8) || isNew(10)) {
      String group = isNew(60) ? additions.groupByTime(timeName(table)) : anyName(schema);
      columns = dice.pick(group + ", ", "") + aggregate(schema);
      tail = " GROUP BY " + group + (dice.percent(20) ? ", " + anyName(schema) : "");
    } else if (dice.percent(25)) {
      columns =
          list(
              1 + dice.below(2),
              () ->
                  isNew(30) ? additions.timeEntry(timeName(table), number(schema)) : entry(schema));
    }
    if (dice.percent(3)) {
      tail += " ORDER BY " + anyName(schema) + dice.pick("", " ASC", " DESC", " DESC NULLS LAST");
    }
    if (dice.percent(3)) {
      tail += " LIMIT " + (dice.below(6) - 1) + dice.pick("", "", " OFFSET 2", " OFFSET -1");
    }
    return String.join(
        space(),
        keyword("SELECT"),
        columns,
        keyword("FROM"),
        name(schema.name()),
        keyword("WHERE"),
        joined(conditions(table)) + tail + dice.pick("", "", "", ";", " -- note", "; /* a */"));
  }

  private String dated() {
    String operator = dice.pick("=", ">", ">=", "<", "<=");
    String other =
        switch (operator.charAt(0)) {
          case '>' -> " AND time < 1577836800000";
          case '<' -> " AND time >= 1420070400000";
          default -> "";
        };
    return "SELECT time FROM levee_sql_gauge WHERE station = 'weir' AND time "
        + (operator + " " + literals.anyDate() + other);
  }

  private List<String> conditions(PlantedTable table) {
    TableSchema schema = table.schema();
    List<String> conditions = new ArrayList<>();
    int series = dice.below(3);
    for (Column key : schema.seriesColumns()) {
      String spelt = literals.spell(PlantedTable.values(key.type()).get(series));
      String value = isNew(40) ? additions.respelt(spelt) : spelt;
      conditions.add(comparison(key, "=", dice.percent(3) ? literals.of(key.type()) : value));
      if (dice.percent(10)) {
        conditions.add(comparison(key, "=", literals.of(key.type())));
      }
    }
    int first = dice.below(INSTANTS_MS.size() - 1);
    int last = first + 1 + dice.below(INSTANTS_MS.size() - first - 1);
    String from = literals.time(INSTANTS_MS.get(first));
    String to = literals.time(INSTANTS_MS.get(dice.percent(5) ? first : last));
    from = isNew(25) ? additions.time(INSTANTS_MS.get(first)) : from;
    to = isNew(25) ? additions.time(INSTANTS_MS.get(last)) : to;
    if (dice.percent(3)) {
      from = dice.pick("0", "-1", "-1d", "-36h", "-9223372036854775809");
      to = dice.pick("0", "1", "-1", "-1d", "-13h", "2d");
    }
    if (dice.percent(8)) {
      conditions.add(comparison(table.time(), "=", from));
    } else {
      conditions.add(comparison(table.time(), dice.pick(">", ">="), from));
      conditions.add(comparison(table.time(), dice.pick("<", "<="), to));
    }
    while (dice.percent(45)) {
      conditions.add(dice.percent(15) ? dice.pick(conditions) : filter(schema, 2));
    }
    if (isNew(30)) {
      // Riak TS 3.0 weighs filters on one column against each other, and against the local key.
      Column column = dice.pick(schema.columns());
      Column next = schema.column("seq");
      for (int i = dice.below(4); i >= 0; i--) {
        conditions.add(comparison(next != null && dice.percent(50) ? next : column));
      }
    }
    if (dice.percent(2)) {
      conditions.remove(dice.below(conditions.size()));
    }
    for (int moves = dice.below(2) * conditions.size(); moves > 0; moves--) {
      conditions.add(conditions.remove(dice.below(conditions.size())));
    }
    if (conditions.isEmpty() || dice.percent(2)) {

      String time = name(table.time().name());
      String not = "NOT " + time + " = 1";
      conditions.add(
          dice.pick("1 = 1", time + " + 1 > 0", "1 IS NULL", not, "(" + not + " OR " + not + ")"));
    }
    return conditions;
  }

  /** Joins by AND, in a chain or grouped at random, since Riak's reading depends on the groups. */
  private String joined(List<String> conditions) {
    if (conditions.size() == 1 || dice.percent(65)) {
      return String.join(space() + keyword("AND") + space(), conditions);
    }
    int cut = 1 + dice.below(conditions.size() - 1);
    return "(%s) AND (%s)"
        .formatted(
            joined(conditions.subList(0, cut)), joined(conditions.subList(cut, conditions.size())));
  }

  private String filter(TableSchema schema, int depth) {
    if (depth > 0 && dice.percent(35)) {
      String left = filter(schema, depth - 1);
      String right = dice.percent(10) ? left : filter(schema, depth - 1);
      return "(" + left + dice.pick(" OR ", " OR ", " or ", " AND ") + right + ")";
    }
    if (depth > 1 && isNew(8)) {
      Supplier<String> any = () -> filter(schema, 0);
      return "(%s AND %s OR %s AND %s)".formatted(any.get(), any.get(), any.get(), any.get());
    }
    Column column = dice.pick(schema.columns());
    if (isNew(20)) {
      return additions.in(name(column.name()), column.type());
    }
    if (dice.percent(18)) {
      return name(column.name()) + dice.pick(" IS NULL", " IS NOT NULL");
    }
    return comparison(column);
  }

  private String comparison(Column column) {
    boolean ordered = isNumber(column) || column.type() == ColumnType.TIMESTAMP || dice.percent(3);
    String operator = ordered ? dice.pick("=", "!=", "<", "<=", ">", ">=") : dice.pick("=", "!=");
    boolean computed = isNew(column.type() == ColumnType.DOUBLE ? 30 : 3);
    return comparison(column, operator, computed ? additions.number() : literals.of(column.type()));
  }

  private String comparison(Column column, String operator, String value) {
    if (operator.equals("=") && isNew(8)) {
      return name(column.name()) + " IN (" + value + ")";
    }
    String gap = dice.pick(" ", " ", "");
    if (dice.percent(90)) {
      return String.join(gap, name(column.name()), operator, value);
    }
    String mirrored =
        operator.contains("<") ? operator.replace('<', '>') : operator.replace('>', '<');
    return String.join(
        gap, value, mirrored, dice.pick("%s", "(%s)").formatted(name(column.name())));
  }

  private String entry(TableSchema schema) {
    return switch (dice.below(10)) {
      case 0 -> dice.pick("*", "\"*\"", "-COUNT(*)", "-(-1)", "-(1 + 1)", "SUM(*)", "MAX()");
      case 1 -> literals.of(dice.pick(List.of(ColumnType.values())));
      case 2, 3 -> arithmetic(() -> number(schema), 2);
      case 4 -> arithmetic(() -> dice.percent(70) ? aggregate(schema) : number(schema), 1);
      case 5, 6 -> aggregate(schema);
      default -> anyName(schema);
    };
  }

  private String aggregate(TableSchema schema) {
    String function =
        dice.pick("COUNT SUM AVG MEAN MIN MAX STDDEV STDDEV_POP STDDEV_SAMP".split(" ", -1));
    String argument = dice.percent(20) ? anyName(schema) : arithmetic(() -> number(schema), 2);
    return dice.percent(25) ? "COUNT(*)" : keyword(function) + "(" + argument + ")";
  }

  private String arithmetic(Supplier<String> operand, int depth) {
    if (depth == 0 || dice.percent(40)) {
      return operand.get();
    }
    String operator = dice.pick(" + ", " - ", " * ", " / ", "+", "*", "/");
    return dice.pick("%s%s%s", "(%s%s%s)")
        .formatted(arithmetic(operand, depth - 1), operator, arithmetic(operand, depth - 1));
  }

  private String number(TableSchema schema) {
    return dice.percent(60)
        ? name(dice.pick(schema.columns().stream().filter(c -> isNumber(c)).toList()).name())
        : dice.pick(
            "2", "-3", "1s", "0.5", "100000.0", "1e6", "1234567.0", "2e23", "1e-6", "25e-9", "0.0");
  }

  private String insert() {
    List<Column> columns = new ArrayList<>(PlantedTable.WRITTEN.schema().columns());
    String names = "";
    if (dice.percent(60)) {
      columns.add(dice.below(columns.size()), columns.remove(dice.below(columns.size())));
      if (dice.percent(40)) {
        columns.set(columns.size() - 1, dice.pick(columns));
      }
      List<Column> named = columns.subList(0, 2 + dice.below(columns.size() - 1));
      names = named.stream().map(c -> name(c.name())).collect(Collectors.joining(", ", "(", ") "));
    }
    columns.add(columns.get(0));
    Supplier<String> row =
        () ->
            columns.stream()
                .limit(2L + dice.below(columns.size() - 1))
                .map(column -> dice.percent(5) ? "NULL" : written(column.type()))
                .collect(Collectors.joining(", ", "(", ")"));
    return "INSERT INTO levee_sql_scratchpad " + names + "VALUES " + list(1 + dice.below(2), row);
  }

  private String delete() {
    TableSchema schema = PlantedTable.WRITTEN.schema();
    List<String> conditions = new ArrayList<>();
    for (Column key : schema.columns().subList(0, 2)) {
      ColumnType type = dice.percent(80) ? key.type() : dice.pick(List.of(ColumnType.values()));
      conditions.add(comparison(key, "=", dice.percent(10) ? literals.anyDate() : written(type)));
    }
    if (dice.percent(25)) {
      conditions.add(dice.percent(50) ? conditions.get(0) : filter(schema, 1));
    }
    return "DELETE FROM levee_sql_scratchpad WHERE " + joined(conditions);
  }

  private String written(ColumnType type) {
    return type == ColumnType.VARCHAR && isNew(50) ? additions.unicode() : literals.of(type);
  }

  private String timeName(PlantedTable table) {
    return dice.percent(80) ? name(table.time().name()) : anyName(table.schema());
  }

  /** Drops a few characters, or puts in some that the lexer cares about. */
  private String misspelt(String sql) {
    int at = dice.below(sql.length());
    if (dice.percent(40)) {
      return sql.substring(0, at) + sql.substring(Math.min(sql.length(), at + 1 + dice.below(3)));
    }
    String insertion =
        dice.pick(
            " |'|\"|''|(|)|,|;|.|e|0|0x|/|*|+|=|<|!|\n|\0|\303|--|--5\n|--a\n|/*a*/|/* */|/*a*/i"
                .split("\\|", -1));
    return sql.substring(0, at) + insertion + sql.substring(at);
  }

  private String anyName(TableSchema schema) {
    return dice.percent(2) ? "nosuch" : name(dice.pick(schema.columns()).name());
  }

  private String name(String name) {
    boolean quoted =
        name.contains(" ")
            || name.equals("from")
            || dice.percent(name.matches("in|alter") ? 85 : 10);
    return quoted ? '"' + name + '"' : name;
  }

  private String keyword(String keyword) {
    return dice.percent(80) ? keyword : keyword.toLowerCase(Locale.ROOT);
  }

  private String space() {
    return dice.percent(90) ? " " : dice.pick("\n  ", "\r\n\t", "\0", " /* it's */ ", " -- a\n");
  }

  private static String list(int size, Supplier<String> entry) {
    return Stream.generate(entry).limit(size).collect(Collectors.joining(", "));
  }

  private static boolean isNumber(Column column) {
    return column.type() == ColumnType.SINT64 || column.type() == ColumnType.DOUBLE;
  }
}
