package levee.testbed.rivers;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.Stream;
import levee.protocol.schema.Column;
import levee.protocol.schema.Value;

/** Rows of gauge readings. The first column is {@code station}, and the second {@code time}. */
public interface Readings {
  List<Column> columns();

  /** The stations that have readings, the fullest first. */
  List<Station> stations();

  /** The same rows at every call. Close the stream: it may hold a file. */
  Stream<List<Value>> rows();

  /** The statement that creates a table for these readings. */
  default String createTable(String table, int quantumDays) {
    String measurements =
        columns().stream().skip(2).map(c -> c.name() + " " + c.type() + ", ").collect(joining());
    return "CREATE TABLE %s (station VARCHAR NOT NULL, time TIMESTAMP NOT NULL, %s"
            .formatted(table, measurements)
        + "PRIMARY KEY ((station, QUANTUM(time, %s, 'd')), station, time))".formatted(quantumDays);
  }
}
