package levee.testbed.standin;

import static levee.protocol.wire.Encoding.PROTOBUF;
import static levee.protocol.wire.Encoding.TTB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Executors;
import levee.protocol.schema.Value;
import levee.protocol.wire.RiakError;
import levee.testbed.client.Reply;
import levee.testbed.client.RiakConnection;
import levee.testbed.process.Http;
import levee.testbed.rivers.GeneratedReadings;
import levee.testbed.rivers.Loader;
import levee.testbed.rivers.Readings;
import levee.testbed.rivers.Station;
import levee.testbed.standin.StandInSettings.Limits;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class StandInTest {
  private final Readings readings = new GeneratedReadings(1, 1, 10_000);
  private final Station station = readings.stations().get(0);
  private final String everything = station.select("*", "rivers", station.span());
  private StandIn node;
  private RiakConnection connection;

  private void start(Limits limits, double workScale) throws IOException {
    node = new StandIn(new StandInSettings(limits, workScale, 1));
    Loader.load(node.address(), "rivers", 7, readings);
    connection = new RiakConnection(node.address());
  }

  @AfterEach
  void stop() throws IOException {
    connection.close();
    node.close();
  }

  @Test
  void diesOfInProtobufWhatItSurvivesInTtbAndRestartsWithItsData() throws Exception {
    start(Limits.RAISED, 0);
    node.setHeadroom(100_000_000);
    assertThat(connection.query(TTB, everything).rows()).isEqualTo(station.rows());

    assertThatIOException().isThrownBy(() -> connection.query(PROTOBUF, everything));
    assertThat(node.alive()).isFalse();
    assertThat(node.crashes()).isEqualTo(1);
    assertThat(node.peakBytes()).isGreaterThan(node.capBytes());

    node.restart();
    try (var again = new RiakConnection(node.address())) {
      assertThat(again.query(TTB, everything).rows()).isEqualTo(station.rows());
    }
  }

  @Test
  void exportsItsHeadroomAsAvailableMemory() throws Exception {
    start(Limits.RAISED, 0);
    node.setHeadroom(600_000_000);
    var exporter = new Http(node.metricsAddress());
    String rested = "\nnode_memory_MemAvailable_bytes 600000000\n";
    assertThat(exporter.get("/metrics").body()).contains(rested);
    connection.query(PROTOBUF, everything).requireSuccess();
    assertThat(exporter.get("/metrics").body()).containsPattern("MemAvailable_bytes [345]\\d{8}\n");
    node.settle();
    assertThat(exporter.get("/metrics").body()).contains(rested);
  }

  @Test
  void rowsThatAFilterRejectsCostNothing() throws Exception {
    start(Limits.RAISED, 0);
    long restBytes = node.resetPeak();
    assertThat(connection.query(PROTOBUF, everything + " AND battery > 100").rows()).isZero();
    assertThat(node.peakBytes()).isEqualTo(restBytes);
  }

  @Test
  void aScanThatMatchesNothingStillTakesTheTimeOfItsQuantaAndRows() throws Exception {
    start(Limits.RAISED, 0);
    long quanta = (station.span().toMs() - station.span().fromMs()) / Duration.ofDays(7).toMillis();
    long startNanos = System.nanoTime();
    assertThat(connection.query(TTB, everything + " AND time IS NULL").rows()).isZero();
    assertThat(System.nanoTime() - startNanos)
        .isGreaterThan(300_000 + quanta * 170_000 + station.rows() * 500);
  }

  @Test
  void aLongStatementCosts150BytesForEachOfItsOwn() throws Exception {
    start(Limits.RAISED, 0);
    long restBytes = node.resetPeak();
    connection.query(TTB, everything + " AND station = '" + "x".repeat(100_000) + "'");
    assertThat(node.peakBytes() - restBytes).isBetween(15_000_000L, 16_000_000L);
  }

  @Test
  void wideRowsCostTwiceTheirBytesToCountAndThreeTimesToReturn() throws Exception {
    start(Limits.RAISED, 0);
    connection
        .query(
            TTB,
            "CREATE TABLE wide (time TIMESTAMP NOT NULL, body VARCHAR, PRIMARY KEY ((QUANTUM(time, 1, 'd')), time))")
        .requireSuccess();
    Value body = Value.text("x".repeat(200_000));
    for (int time = 1; time <= 30; time++) {
      connection.put("wide", List.of(List.of(new Value.Int(time), body))).requireSuccess();
    }
    long restBytes = node.resetPeak();
    connection
        .query(TTB, "SELECT COUNT(*) FROM wide WHERE time >= 1 AND time < 99")
        .requireSuccess();
    assertThat(node.peakBytes() - restBytes).isBetween(12_000_000L, 13_000_000L);
    node.settle();
    connection.query(TTB, "SELECT * FROM wide WHERE time >= 1 AND time < 99").requireSuccess();
    assertThat(node.peakBytes() - restBytes).isBetween(18_000_000L, 19_000_000L);
  }

  @Test
  void theNineteenthQueryIsAnOverload() throws Exception {
    start(Limits.RAISED, 1e6);
    var threads = Executors.newCachedThreadPool();
    var replies = new ExecutorCompletionService<Reply>(threads);
    for (int i = 0; i < 19; i++) {
      replies.submit(
          () -> {
            try (var client = new RiakConnection(node.address())) {
              return client.query(TTB, everything);
            }
          });
    }
    threads.shutdown();
    assertThat(replies.take().get().error()).isEqualTo(new RiakError(1001, "overload"));
    assertThat(connection.query(TTB, everything).error().message()).isEqualTo("overload");
    assertThat(connection.ping().error()).isNull();
  }

  @Test
  void aQueryGoesOnAfterItsTimeoutAndAfterItsClientHasLeft() throws Exception {
    start(new Limits(Long.MAX_VALUE, Duration.ofMillis(1)), 2);
    long restBytes = node.resetPeak();
    assertThat(connection.query(TTB, everything).error().code()).isEqualTo(RiakError.TIMEOUT);
    connection.close();
    await().until(() -> node.peakBytes() > restBytes + 15_000_000);
  }
}
