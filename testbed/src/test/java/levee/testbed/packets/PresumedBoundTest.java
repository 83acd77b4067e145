package levee.testbed.packets;

import static levee.protocol.schema.RiakVersion.TS_3_0;
import static levee.testbed.packets.Packets.query;
import static levee.testbed.packets.Rig.DAY_MS;
import static levee.testbed.packets.Rig.rows;
import static levee.testbed.packets.Rig.select;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A probe can crash a real 3.0 node, so few are sent, and the node is guarded all the same. */
class PresumedBoundTest extends RigTest {
  private static final int QUARTER_HOUR_MS = 900_000;

  /** The probes that check a filter read only empty quanta, which is safe. */
  private int probesOfRows() {
    return rig.visits(visit -> visit.isProbe() && visit.mentions(">= 14")).size();
  }

  @ParameterizedTest
  @ValueSource(strings = {"*", "MAX(time)"})
  void aSeriesIsProbedOnlyAtFirstSight(String list) throws IOException {
    rig(TS_3_0).withRows(0).load("flow", rows("meter", 0, QUARTER_HOUR_MS, 96 * 30));
    rig.startCapped(600);
    try (Wire client = rig.connect()) {
      assertThat(client.ask(query(select("meter", 0, DAY_MS).replace("*", list))).error()).isNull();
      int atFirstSight = probesOfRows();
      assertThat(atFirstSight).isPositive();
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

  /** On a real node, a filter that meets a deleted row ends the process. */
  @Test
  void aTableIsNotProbedJustAfterADelete() throws IOException {
    rig(TS_3_0).withRows(0).load("flow", rows("meter", 0, QUARTER_HOUR_MS, 96));
    rig.startCapped(600);
    try (Wire client = rig.connect()) {
      String delete = "DELETE FROM flow WHERE station = 'meter' AND time = " + Rig.START_MS;
      assertThat(client.ask(query(delete)).error()).isNull();
      assertThat(client.ask(query(select("meter", 0, DAY_MS))).rows()).isEqualTo(95);
    }
    assertThat(probesOfRows()).isZero();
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
