package levee.testbed.packets;

import static java.util.stream.Collectors.joining;
import static levee.protocol.schema.RiakVersion.TS_3_0;
import static levee.protocol.wire.Encoding.TTB;
import static levee.testbed.packets.Rig.DAY_MS;
import static levee.testbed.packets.Rig.START_MS;
import static levee.testbed.packets.Rig.rows;
import static levee.testbed.packets.Rig.select;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.stream.LongStream;
import levee.testbed.client.HttpSocket;
import levee.testbed.client.RiakConnection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** No probe looks for a burst in a known series on 3.0, so Levee reads it from the writes. */
class WrittenBurstTest extends RigTest {
  private static final int STEP_MS = 10;

  enum Way {
    PUT,
    INSERT,
    HTTP_PUT,
    HTTP_INSERT
  }

  @ParameterizedTest
  @CsvSource({
    "PUT, 200, 100000, 60",
    "INSERT, 5000, 60000, 100",
    "HTTP_PUT, 5000, 60000, 100",
    "HTTP_INSERT, 5000, 60000, 100"
  })
  void aBurstThatIsWrittenThroughLeveeStaysWithinTheCap(
      Way way, int batchRows, int burstRows, long freeMb) throws IOException {
    rig(TS_3_0).withRows(0).load("flow", rows("meter", 0, DAY_MS / 96, 96));
    rig.cap(freeMb).startHttp("budget", freeMb + "MB");
    try (var client = new RiakConnection(rig.levee().address().resolve());
        HttpSocket http = rig.connectHttp()) {
      assertThat(client.query(TTB, select("meter", 0, DAY_MS)).rows()).isEqualTo(96);
      for (long row = 0; row < burstRows; row += batchRows) {
        write(way, client, http, 5 * DAY_MS + row * STEP_MS, batchRows);
      }
      assertThat(client.query(TTB, select("meter", 0, 6 * DAY_MS)).refused()).isTrue();
      assertThat(client.query(TTB, select("meter", 0, 5 * DAY_MS + 1000)).rows()).isEqualTo(196);
    }
    assertThat(rig.crashes()).isZero();
  }

  @Test
  void aPutThatIsTooLargeToKeepIsStoredAndEndsTheTrustInCounts() throws IOException {
    rig(1).withRows(0).startHttp("limits.buffered_size", "100kB", "rows.trust_counts", "on");
    try (var client = new RiakConnection(rig.levee().address().resolve());
        HttpSocket http = rig.connectHttp()) {
      assertThat(client.query(TTB, select("meter", 0, DAY_MS)).rows()).isZero();
      int probes = rig.visits(Tap.Visit::isProbe).size();
      write(Way.HTTP_PUT, client, http, 0, 100);
      assertThat(client.query(TTB, select("meter", 0, DAY_MS)).rows()).isEqualTo(100);
      assertThat(rig.visits(Tap.Visit::isProbe)).hasSize(probes);

      write(Way.HTTP_PUT, client, http, 0, 10_000);
      assertThat(client.query(TTB, select("meter", 0, DAY_MS)).rows()).isEqualTo(10_000);
      assertThat(rig.visits(Tap.Visit::isProbe)).hasSizeGreaterThan(probes);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"PUT", "HTTP_PUT"})
  void theFirstPutAfterAStartIsRead(Way way) throws IOException {
    rig(TS_3_0).withRows(0).load("flow", rows("meter", 0, DAY_MS / 96, 96));
    rig.cap(100).startHttp("budget", "100MB");
    try (var client = new RiakConnection(rig.levee().address().resolve());
        HttpSocket http = rig.connectHttp()) {
      write(way, client, http, 5 * DAY_MS, 60_000);
      assertThat(client.query(TTB, select("meter", 0, DAY_MS)).rows()).isEqualTo(96);
      assertThat(client.query(TTB, select("meter", 0, 6 * DAY_MS)).refused()).isTrue();
    }
    assertThat(rig.crashes()).isZero();
  }

  private static void write(Way way, RiakConnection client, HttpSocket http, long fromMs, int count)
      throws IOException {
    List<Long> times =
        LongStream.range(0, count).mapToObj(i -> START_MS + fromMs + i * STEP_MS).toList();
    String insert = spelt(times, "INSERT INTO flow VALUES ", "('meter', %d, 1.5)", "");
    switch (way) {
      case PUT -> client.put("flow", rows("meter", fromMs, STEP_MS, count)).requireSuccess();
      case INSERT -> client.query(TTB, insert).requireSuccess();
      case HTTP_INSERT -> assertThat(http.query(insert).status()).isEqualTo(200);
      case HTTP_PUT -> {
        String json = spelt(times, "[", "{\"time\":%d,\"station\":\"meter\"}", "]");
        assertThat(http.ask("POST", "/ts/v1/tables/flow/keys", json).status()).isEqualTo(200);
      }
    }
  }

  private static String spelt(List<Long> times, String before, String row, String after) {
    return times.stream().map(row::formatted).collect(joining(",", before, after));
  }
}
