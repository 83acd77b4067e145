package levee.proxy.admin;

import com.google.protobuf.ByteString;
import java.math.BigInteger;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import levee.protocol.schema.Column;
import levee.protocol.schema.Quantum;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.Value;
import levee.protocol.sql.Condition;
import levee.protocol.sql.Condition.Operator;
import levee.protocol.sql.Expr;
import levee.protocol.sql.Scan;
import levee.protocol.sql.ScanReader;
import levee.protocol.sql.SqlException;
import levee.protocol.sql.Statement;
import levee.proxy.size.KeyValues;

/** Reads an operator's words for series and times. */
final class SurveyScans {
  private static final Pattern SEPARATOR = Pattern.compile("(?<!\\\\),");

  /** Fewer digits are a date, such as 2017 or 20170314. */
  private static final Pattern MILLISECONDS = Pattern.compile("0|\\d{9,}");

  private SurveyScans() {}

  /** Values between commas, as many to a series as the table has series columns. */
  static List<List<Value>> series(TableSchema schema, String text) {
    List<Column> key = schema.seriesColumns();
    String[] words = SEPARATOR.split(text, -1);
    if (key.isEmpty()) {
      throw new AdminException(400, "the table is keyed by time alone: give no series");
    }
    if (words.length % key.size() != 0) {
      String names = key.stream().map(Column::name).collect(Collectors.joining(","));
      throw new AdminException(400, "a series of this table is written as " + names);
    }
    List<List<Value>> all = new ArrayList<>();
    for (int first = 0; first < words.length; first += key.size()) {
      List<Value> series = new ArrayList<>();
      for (int i = 0; i < key.size(); i++) {
        series.add(value(key.get(i), words[first + i].replace("\\,", ",")));
      }
      all.add(series);
    }
    return all.stream().distinct().toList();
  }

  /** A series as {@link #series} reads it. */
  static String written(List<Value> series) {
    return series.stream()
        .map(value -> String.valueOf(KeyValues.plain(value)).replace(",", "\\,"))
        .collect(Collectors.joining(","));
  }

  private static Value value(Column column, String word) {
    try {
      return switch (column.type()) {
        case VARCHAR -> Value.text(word);
        case BLOB ->
            word.startsWith("0x")
                ? new Value.Bytes(ByteString.fromHex(word.substring(2)))
                : Value.text(word);
        case SINT64, TIMESTAMP -> Value.integer(new BigInteger(word.strip()));
        case DOUBLE -> new Value.Real(Double.parseDouble(word));
        case BOOLEAN -> flag(word.strip().toLowerCase(Locale.ROOT));
      };
    } catch (IllegalArgumentException e) {
      String type = column.type().name().toLowerCase(Locale.ROOT);
      throw new AdminException(
          400, "'" + word + "' is no " + type + ", as " + column.name() + " is");
    }
  }

  private static Value flag(String word) {
    if (!word.equals("true") && !word.equals("false")) {
      throw new IllegalArgumentException(word);
    }
    return new Value.Bool(word.equals("true"));
  }

  /** Times mean what they do in {@code time >= from AND time <= to}, in UTC. */
  static Scan scan(
      RiakVersion version, TableSchema schema, List<Value> series, String from, String to) {
    List<Condition> terms = new ArrayList<>();
    for (int i = 0; i < series.size(); i++) {
      String column = schema.seriesColumns().get(i).name();
      terms.add(new Condition.Comparison(column, Operator.EQUAL, series.get(i)));
    }
    Quantum quantum = schema.quantum();
    if (quantum != null) {
      terms.add(new Condition.Comparison(quantum.column(), Operator.GREATER_OR_EQUAL, time(from)));
      terms.add(new Condition.Comparison(quantum.column(), Operator.LESS_OR_EQUAL, time(to)));
    }
    Condition where =
        terms.stream().reduce((rest, term) -> new Condition.And(term, rest)).orElseThrow();
    var select =
        new Statement.Select(
            version,
            schema.name(),
            List.of(Expr.COUNT_ALL),
            where,
            List.of(),
            List.of(),
            OptionalLong.empty(),
            0);
    try {
      return ScanReader.read(select, schema, ZoneOffset.UTC, null);
    } catch (SqlException e) {
      throw new AdminException(
          400, "cannot survey from '" + from + "' to '" + to + "': " + e.getMessage());
    }
  }

  private static Value time(String text) {
    if (text.isBlank()) {
      throw new AdminException(400, "a table with a quantum needs both --from and --to");
    }
    return MILLISECONDS.matcher(text).matches()
        ? Value.integer(new BigInteger(text))
        : Value.text(text);
  }
}
