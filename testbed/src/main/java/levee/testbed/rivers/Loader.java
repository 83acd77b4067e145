package levee.testbed.rivers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import levee.protocol.schema.Value;
import levee.protocol.wire.Encoding;
import levee.testbed.client.RiakConnection;

/** Writes readings to a node over Riak's protocol, so that any node will do. */
public final class Loader {
  private static final int BATCH_ROWS = 1000;

  private Loader() {}

  /** Creates the table, which must not exist, fills it, and returns the rows written. */
  public static long load(InetSocketAddress node, String table, int quantumDays, Readings readings)
      throws IOException {
    try (var connection = new RiakConnection(node);
        Stream<List<Value>> rows = readings.rows()) {
      connection.query(Encoding.TTB, readings.createTable(table, quantumDays)).requireSuccess();
      long[] written = {0};
      var batch = new ArrayList<List<Value>>();
      // An iterator over the stream would buffer a whole station.
      rows.forEachOrdered(
          row -> {
            batch.add(row);
            if (batch.size() == BATCH_ROWS) {
              written[0] += flush(connection, table, batch);
            }
          });
      return written[0] + flush(connection, table, batch);
    } catch (UncheckedIOException e) {
      throw new IOException("loading " + table + " failed: " + e.getMessage(), e);
    }
  }

  private static int flush(RiakConnection connection, String table, List<List<Value>> batch) {
    try {
      connection.put(table, batch).requireSuccess();
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
    int rows = batch.size();
    batch.clear();
    return rows;
  }
}
