package levee.protocol.sql;

import com.google.protobuf.ByteString;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.Quantum;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.Value;

/**
 * Finds a cluster's default time zone, which no request reports. An EXPLAIN names a time of day,
 * and its answer shows the milliseconds that Riak made of it. Nothing is scanned.
 */
public final class ZoneProbe {
  private static final String LOCAL_TIME = "2017-03-14T12:00:00";
  private static final long UTC_MS = Instant.parse(LOCAL_TIME + "Z").toEpochMilli();
  private static final int START_KEY = 2;
  private static final int FILTER = 6;
  private static final Pattern MILLISECONDS = Pattern.compile(" = (\\d{13})\\b");

  private ZoneProbe() {}

  /** The EXPLAIN to send, or nothing if the table has no timestamp column to ask about. */
  public static Optional<ByteString> statement(TableSchema schema) {
    return select(schema).map(ByteString.copyFromUtf8("EXPLAIN ")::concat);
  }

  /** The SELECT inside {@link #statement}, to ask for its coverage. */
  public static Optional<ByteString> select(TableSchema schema) {
    Quantum quantum = schema.quantum();
    Optional<String> time =
        quantum != null
            ? Optional.of(quantum.column())
            : schema.columns().stream()
                .filter(column -> column.type() == ColumnType.TIMESTAMP)
                .map(Column::name)
                .reduce((earlier, later) -> later);
    return time.map(column -> select(schema, column));
  }

  /**
   * Reads the rows of the answer.
   *
   * @throws IllegalArgumentException if they are not an answer to {@link #statement}
   */
  public static ZoneOffset zone(List<List<Value>> rows) {
    if (rows.size() == 1 && rows.get(0).size() > FILTER) {
      // The time is in the start key if its column is in the partition key, else in the filter.
      for (int cell : new int[] {FILTER, START_KEY}) {
        if (rows.get(0).get(cell) instanceof Value.Bytes text) {
          Matcher ms = MILLISECONDS.matcher(text.value().toStringUtf8());
          if (ms.find() && isNear(Long.parseLong(ms.group(1)))) {
            return zone(Long.parseLong(ms.group(1)));
          }
        }
      }
    }
    throw new IllegalArgumentException("the answer to EXPLAIN does not show the time zone");
  }

  /** The zone in which the time of {@link #select} is this instant. */
  public static ZoneOffset zone(long instantMs) {
    return ZoneOffset.ofTotalSeconds(Math.toIntExact((UTC_MS - instantMs) / 1000));
  }

  private static boolean isNear(long instantMs) {
    return Math.abs(UTC_MS - instantMs) / 1000 <= ZoneOffset.MAX.getTotalSeconds();
  }

  private static ByteString select(TableSchema schema, String time) {
    SqlText sql = new SqlText().raw("SELECT * FROM ").name(schema.name()).raw(" WHERE ");
    for (Column key : schema.seriesColumns()) {
      sql.name(key.name()).raw(" = ").value(SqlWriter.anyValue(key.type())).raw(" AND ");
    }
    return sql.name(time).raw(" = ").value(Value.text(LOCAL_TIME)).toBytes();
  }
}
