package levee.testbed.firstsight;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import levee.protocol.schema.TimeRange;
import levee.protocol.wire.Encoding;
import levee.testbed.client.RiakConnection;
import levee.testbed.measure.GeneratedSeries;
import levee.testbed.measure.GeneratedTable;

/** Queries that warm up Levee's JIT compiler, on a table that no measurement reads. */
record WarmUp(int queries) {
  private static final int DAYS = 100;
  private static final long DAY_MS = Duration.ofDays(1).toMillis();
  private static final GeneratedSeries SERIES =
      new GeneratedSeries(
          new GeneratedTable("firstsight_warm_up", 1, GeneratedTable.Layout.RIVER),
          "gauge",
          Duration.ofMinutes(15),
          96 * DAYS);

  List<GeneratedSeries> series() {
    return queries == 0 ? List.of() : List.of(SERIES);
  }

  void send(InetSocketAddress levee, Encoding encoding) throws IOException {
    try (var connection = new RiakConnection(levee)) {
      for (int i = 0; i < queries; i++) {
        // Each statement differs, so that none is taken for a resent one.
        long fromMs = SERIES.startMs() + i % DAYS * DAY_MS + i / DAYS;
        connection.query(encoding, SERIES.select("*", TimeRange.until(fromMs, fromMs + DAY_MS)));
      }
    }
  }
}
