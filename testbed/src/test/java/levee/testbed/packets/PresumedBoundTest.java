package levee.testbed.packets;

import static levee.protocol.schema.RiakVersion.TS_3_0;
import static levee.testbed.packets.Packets.query;
import static levee.testbed.packets.Rig.DAY_MS;
import static levee.testbed.packets.Rig.START_MS;
import static levee.testbed.packets.Rig.rows;
import static levee.testbed.packets.Rig.select;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import levee.protocol.schema.Value;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A probe can crash a real 3.0 node, so few are sent, and the node is guarded all the same. */
class PresumedBoundTest extends RigTest {
  private static final int QUARTER_HOUR_MS = 900_000;
  private static final String PHOTOS =
      "CREATE TABLE photos (s VARCHAR NOT NULL, time TIMESTAMP NOT NULL, image VARCHAR,"
          + " PRIMARY KEY (%s, s, time))";

  /** The probes that check a filter read only empty quanta, which is safe. */
  private int probesOfRows() {
    return rig.visits(visit -> visit.isProbe() && visit.mentions(">= 14")).size();
  }

  @ParameterizedTest
  @ValueSource(strings = {"*", "MAX(time)", "station, MAX(time)"})
  void aSeriesIsProbedOnlyAtFirstSight(String list) throws IOException {
    rig(TS_3_0).withRows(0).load("flow", rows("meter", 0, QUARTER_HOUR_MS, 96 * 30));
    rig.startCapped(600);
    try (Wire client = rig.connect()) {
      assertThat(client.ask(query(select("meter", 0, DAY_MS).replace("*", list))).error()).isNull();
      int atFirstSight = probesOfRows();
      assertThat(atFirstSight).isPositive();
      assertThat(client.ask(query(select("meter", 0, 9 * DAY_MS).replace("*", list))).error())
          .isNull();
      for (int days = 1; days <= 30; days++) {
        assertThat(client.ask(query(select("meter", 0, days * DAY_MS))).rows())
            .isEqualTo(96L * days);
      }
      assertThat(probesOfRows()).isEqualTo(atFirstSight);
    }
  }

  @Test
  void aLongSparseRangeTakesAFewSlicesWithLittleMemory() throws IOException {
    rig(TS_3_0).withRows(0).load("flow", rows("daily", 0, DAY_MS, 365));
    rig.startCapped(100);
    try (Wire client = rig.connect()) {
      assertThat(client.ask(query(select("daily", 0, DAY_MS))).rows()).isEqualTo(1);
      assertThat(client.ask(query(select("daily", 0, 365 * DAY_MS))).rows()).isEqualTo(365);
    }
    assertThat(rig.visits(visit -> visit.mentions("daily") && !visit.isProbe()))
        .hasSizeBetween(2, 20);
  }

  @Test
  void onlyTheFirstSeriesOfATableAreProbedAndALaterDenseOneStaysWithinTheCap() throws IOException {
    rig(TS_3_0).withRows(0).load("flow", rows("dense", 0, 100, 100_000));
    for (int meter = 0; meter < 40; meter++) {
      rig.load("flow", rows("meter" + meter, 0, QUARTER_HOUR_MS, 96));
    }
    rig.startCapped(60);
    try (Wire client = rig.connect()) {
      for (int meter = 0; meter < 40; meter++) {
        assertThat(client.ask(query(select("meter" + meter, 0, DAY_MS))).rows()).isEqualTo(96);
      }
      assertThat(client.ask(query(select("dense", 0, DAY_MS))).refused()).isTrue();
    }
    assertThat(rig.visits(visit -> visit.isProbe() && visit.mentions("meter39"))).isEmpty();
    assertThat(rig.crashes()).isZero();
  }

  @Test
  void clientsThatComeAtOnceShareATablesFewProbes() throws Exception {
    rig(TS_3_0).withRows(0);
    for (int meter = 0; meter < 12; meter++) {
      rig.load("flow", rows("meter" + meter, 0, QUARTER_HOUR_MS, 96));
    }
    rig.startCapped(600);
    List<Wire> clients = new ArrayList<>();
    for (int meter = 0; meter < 12; meter++) {
      clients.add(rig.connect());
      clients.get(meter).send(query(select("meter" + meter, 0, DAY_MS)));
    }
    for (Wire client : clients) {
      try (client) {
        assertThat(client.receive().rows()).isEqualTo(96);
      }
    }
    assertThat(IntStream.range(0, 12).filter(meter -> probesOf("meter" + meter) > 0))
        .hasSizeBetween(4, 6);
  }

  @Test
  void aQueryThatFailsEachTimeIsNotProbedEachTime() throws IOException {
    rig(TS_3_0).withRows(0).load("flow", rows("meter", 0, QUARTER_HOUR_MS, 96));
    rig.startCapped(600);
    ByteBuf failing = query(select("meter", 0, DAY_MS).replace("*", "level / 0.0"));
    try (Wire client = rig.connect()) {
      for (int retry = 0; retry < 20; retry++) {
        assertThat(client.ask(failing.copy()).error().message()).isEqualTo("Divide by zero");
      }
    }
    assertThat(probesOfRows()).isBetween(1, 24);
  }

  @Test
  void seriesWithNoRowsLeaveTheProbesToOthers() throws IOException {
    rig(TS_3_0).withRows(0).load("flow", rows("meter", 0, QUARTER_HOUR_MS, 96));
    rig.startCapped(600);
    try (Wire client = rig.connect()) {
      for (int absent = 0; absent < 8; absent++) {
        assertThat(client.ask(query(select("absent" + absent, 0, DAY_MS))).rows()).isZero();
      }
      assertThat(client.ask(query(select("meter", 0, DAY_MS))).rows()).isEqualTo(96);
    }
    assertThat(probesOf("meter")).isPositive();
  }

  /** On a real node, a filter that meets a deleted row ends the process. */
  @Test
  void aTableIsNotProbedJustAfterADelete() throws IOException {
    rig(TS_3_0).withRows(0).load("flow", rows("meter", 0, QUARTER_HOUR_MS, 96));
    rig.startCapped(600);
    try (Wire client = rig.connect()) {
      String delete = "DELETE FROM flow WHERE station = 'meter' AND time = " + START_MS;
      assertThat(client.ask(query(delete)).error()).isNull();
      assertThat(client.ask(query(select("meter", 0, DAY_MS))).rows()).isEqualTo(95);
    }
    assertThat(probesOfRows()).isZero();
  }

  @Test
  void wideRowsAreNotProbedAgain() throws IOException {
    rig(TS_3_0).create(PHOTOS.formatted("(s, QUANTUM(time, 1, 'd'))"));
    rig.load("photos", photos("door", 40, 100_000));
    rig.startCapped(200);
    try (Wire client = rig.connect()) {
      assertThat(client.ask(query(photosOf("door"))).rows()).isEqualTo(40);
      int atFirstSight = probesOfRows();
      assertThat(client.ask(query(photosOf("door"))).rows()).isEqualTo(40);
      assertThat(probesOfRows()).isEqualTo(atFirstSight);
    }
  }

  @Test
  void onlyTheFirstPartitionsOfATableWithNoQuantumAreProbed() throws IOException {
    rig(TS_3_0).create(PHOTOS.formatted("(s)"));
    for (int camera = 0; camera < 30; camera++) {
      rig.load("photos", photos("camera" + camera, 3, 1));
    }
    rig.startCapped(200);
    try (Wire client = rig.connect()) {
      for (int camera = 0; camera < 30; camera++) {
        assertThat(client.ask(query(photosOf("camera" + camera))).rows()).isEqualTo(3);
      }
    }
    assertThat(probesOf("camera0")).isPositive();
    assertThat(probesOf("camera29")).isZero();
  }

  @Test
  void retriesOfARefusedPartitionAreNotProbed() throws IOException {
    rig(TS_3_0).create(PHOTOS.formatted("(s)"));
    rig.load("photos", photos("huge", 100_000, 1));
    rig.startCapped(60);
    try (Wire client = rig.connect()) {
      assertThat(client.ask(query(photosOf("huge"))).refused()).isTrue();
      assertThat(client.ask(query(photosOf("huge"))).refused()).isTrue();
      int soFar = probesOf("huge");
      for (int retry = 0; retry < 5; retry++) {
        assertThat(client.ask(query(photosOf("huge"))).refused()).isTrue();
      }
      assertThat(probesOf("huge")).isEqualTo(soFar);
    }
    assertThat(rig.crashes()).isZero();
  }

  private static List<List<Value>> photos(String camera, int count, int bytes) {
    Value image = Value.text("x".repeat(bytes));
    return LongStream.range(0, count)
        .mapToObj(i -> List.of(Value.text(camera), new Value.Int(START_MS + i * 500), image))
        .toList();
  }

  private static String photosOf(String camera) {
    return "SELECT * FROM photos WHERE s = '%s' AND time >= %d AND time < %d"
        .formatted(camera, START_MS, START_MS + DAY_MS);
  }

  private int probesOf(String series) {
    return rig.visits(visit -> visit.isProbe() && visit.mentions("'" + series + "'")).size();
  }

  @Test
  void aDenseSeriesThatStartsLateInTheRangeStaysWithinTheCap() throws IOException {
    rig(TS_3_0).withRows(0).load("flow", rows("late", 20 * DAY_MS, 1000, 150_000));
    rig.startCapped(60);
    try (Wire client = rig.connect()) {
      assertThat(client.ask(query(select("late", 21 * DAY_MS, 21 * DAY_MS + 60_000))).rows())
          .isEqualTo(60);
      assertThat(client.ask(query(select("late", 0, 30 * DAY_MS))).refused()).isTrue();
    }
    assertThat(rig.crashes()).isZero();
  }

  /** Uses up the table's probes on sparse series. */
  private Wire clientAfterTheProbes(String... settings) throws IOException {
    for (int meter = 0; meter < 5; meter++) {
      rig.load("flow", rows("meter" + meter, 0, DAY_MS / 2, 2));
    }
    Wire client = rig.startCapped(60, settings).connect();
    for (int meter = 0; meter < 5; meter++) {
      assertThat(client.ask(query(select("meter" + meter, 0, DAY_MS))).rows()).isEqualTo(2);
    }
    return client;
  }

  @Test
  void anUnprobedSeriesThatStartsLongAfterItsRangeDoesStaysWithinTheCap() throws IOException {
    rig(TS_3_0).withRows(0).load("flow", rows("late", 300 * DAY_MS, 10_000, 86_400));
    try (Wire client = clientAfterTheProbes()) {
      assertThat(client.ask(query(select("absent", 0, 310 * DAY_MS))).rows()).isZero();
      assertThat(client.ask(query(select("late", 0, 310 * DAY_MS))).refused()).isTrue();
    }
    assertThat(probesOf("late")).isZero();
    assertThat(rig.visits(visit -> visit.mentions("'absent'"))).hasSizeLessThan(100);
    assertThat(rig.crashes()).isZero();
  }

  @Test
  void aRaisedPlausibleRateKeepsAHiddenBurstWithinTheCap() throws IOException {
    rig(TS_3_0).withRows(0).load("flow", rows("meter0", DAY_MS + 3_600_000, 50, 80_000));
    try (Wire client = clientAfterTheProbes("rows.plausible_per_second", "20")) {
      assertThat(client.ask(query(select("meter0", DAY_MS, 2 * DAY_MS))).refused()).isTrue();
    }
    assertThat(rig.crashes()).isZero();
  }

  @Test
  void aCountedDayThatIsFilledAroundLeveeStaysWithinTheCap() throws IOException {
    rig(TS_3_0).withRows(0).load("flow", rows("meter", 0, QUARTER_HOUR_MS, 96));
    rig.startCapped(60);
    try (Wire client = rig.connect()) {
      assertThat(client.ask(query(select("meter", 0, DAY_MS))).rows()).isEqualTo(96);
      rig.load("flow", rows("meter", 0, 1000, 86_400));
      assertThat(client.ask(query(select("meter", 0, DAY_MS))).refused()).isTrue();
    }
    assertThat(rig.crashes()).isZero();
  }

  @Test
  void aDenseQuantumIsSlicedWithAFewProbes() throws IOException {
    rig(TS_3_0).withRows(0).load("flow", rows("dense", 0, 1000, 86_400));
    rig.startCapped(40, "oversized", "slice");
    try (Wire client = rig.connect()) {
      assertThat(client.ask(query(select("dense", 0, DAY_MS))).rows()).isEqualTo(86_400);
    }
    assertThat(probesOfRows()).isBetween(1, 64);
    assertThat(rig.crashes()).isZero();
  }
}
