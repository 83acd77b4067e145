package levee.testbed.packets;

import static levee.testbed.packets.Packets.query;
import static levee.testbed.packets.Rig.DAY_MS;
import static levee.testbed.packets.Rig.rows;
import static levee.testbed.packets.Rig.select;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import java.time.Duration;
import java.util.Collections;
import levee.protocol.wire.Encoding;
import levee.testbed.client.Puts;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Harmless queries are answered at their first try, and no row is read twice for them. */
class HarmlessQueryTest extends RigTest {
  private long reads() {
    return rig.visits(visit -> visit.mentions("SELECT *") || visit.mentions("SELECT station"))
        .size();
  }

  @Test
  void aSmallQueryOnAnUnseenSeriesCostsOneProbe() throws Exception {
    rig(1).withRows(100).load("flow", rows("b", 0, 900_000, 96));
    rig.start("budget", "8GB");
    ByteBuf day = query(select("b", 0, DAY_MS));
    try (Wire client = rig.connect();
        Wire direct = rig.connectDirectly()) {
      assertThat(client.ask(query(select(100))).rows()).isEqualTo(100);

      assertThat(client.ask(day)).isEqualTo(direct.ask(day));

      assertThat(rig.visits(visit -> visit.mentions("'b'")))
          .extracting(Tap.Visit::isProbe)
          .containsExactly(true, false);
    }
  }

  @Test
  void aRangeThatItsKeyBoundsNeedsNoProbe() throws Exception {
    rig(1).withRows(5).start();
    try (Wire client = rig.connect()) {
      assertThat(client.ask(query(select("a", 0, 1000))).rows()).isEqualTo(1);
    }
    assertThat(rig.visits(Tap.Visit::isProbe)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void fiftyYearsOfDailyRowsAreAnswered(Encoding encoding) throws Exception {
    rig(1).withRows(0).load("flow", rows("a", 0, DAY_MS, 18_263));
    rig.start();
    ByteBuf all = query(encoding, select("a", 0, 18_263 * DAY_MS));
    try (Wire client = rig.connect();
        Wire direct = rig.connectDirectly()) {
      assertThat(client.ask(all)).isEqualTo(direct.ask(all));
    }
    assertThat(rig.metric("levee_count_queries_total")).isZero();
  }

  @Test
  void aLongRangeThatSlicesCannotAnswerIsCountedAndThenSentWhole() throws Exception {
    rig(1).withRows(0).load("flow", rows("a", 0, 100 * DAY_MS, 300));
    rig.start();
    ByteBuf unmergeable = query(select("a", 0, 30_000 * DAY_MS).replace("*", "station, COUNT(*)"));
    try (Wire client = rig.connect();
        Wire direct = rig.connectDirectly()) {
      assertThat(client.ask(unmergeable)).isEqualTo(direct.ask(unmergeable));
    }
  }

  @Test
  void aTrustedCountSparesTheProbeUntilItIsOld() throws Exception {
    rig(1).withRows(100).start("rows.trust_counts", "on");
    try (Wire client = rig.connect()) {
      assertThat(client.ask(query(select(100))).rows()).isEqualTo(100);
      int probes = rig.visits(Tap.Visit::isProbe).size();

      client.ask(Puts.ttb("flow", rows("a", 1, 7, 10))).requireSuccess();
      assertThat(client.ask(query(select(50))).rows()).isEqualTo(60);
      assertThat(rig.visits(Tap.Visit::isProbe)).hasSize(probes);

      rig.skip(Duration.ofHours(25));
      assertThat(client.ask(query(select(50))).rows()).isEqualTo(60);
      assertThat(rig.visits(Tap.Visit::isProbe)).hasSizeGreaterThan(probes);
    }
  }

  @Test
  void aRejectedPutTeachesNothing() throws Exception {
    rig(1).withRows(100).start();
    long before = rig.explain("", select(100)).get("bytes").asLong();
    ByteBuf put = Puts.ttb("flow", Collections.nCopies(4096, Rig.row("a", 5)));
    rig.on(
        visit -> visit.request().equals(put),
        visit -> visit.levee().send(Packets.error(1003, "Invalid data", Encoding.TTB)));
    try (Wire client = rig.connect()) {
      assertThat(client.ask(put).error().code()).isEqualTo(1003);
    }
    long reads = reads();

    assertThat(rig.explain("", select(100)).get("bytes").asLong()).isEqualTo(before);
    assertThat(reads()).as("a recount").isEqualTo(reads);
  }

  @Test
  void aDenseSeriesDoesNotSlowItsNeighbours() throws Exception {
    rig(1).withRows(100).start("budget", "8GB");
    try (Wire client = rig.connect()) {
      client.ask(Puts.ttb("flow", rows("dense", 0, 10, 4096))).requireSuccess();
      client.ask(Puts.ttb("flow", Collections.nCopies(4096, Rig.row("same", 5)))).requireSuccess();
      assertThat(client.ask(query(select("dense", 0, DAY_MS))).rows()).isEqualTo(4096);

      assertThat(client.ask(query(select("a", 0, DAY_MS))).rows()).isEqualTo(100);
    }
    assertThat(rig.visits(visit -> visit.mentions("'a'"))).hasSize(2);
  }

  @Test
  void aReplyFarAboveAMereGuessIsNotCounted() throws Exception {
    rig(1).withRows(0).load("flow", rows("a", 0, 4000, 20_000));
    rig.start("mode", "observe");
    try (Wire client = rig.connect()) {
      assertThat(client.ask(query(select("a", 0, DAY_MS))).rows()).isEqualTo(20_000);
    }
    assertThat(rig.metric("levee_surprises_total")).isZero();
  }

  @Test
  void aReplyFarAboveItsEstimateIsCounted() throws Exception {
    rig(1).withRows(10).start("budget", "8GB", "rows.trust_counts", "on");
    try (Wire client = rig.connect()) {
      assertThat(client.ask(query(select("a", 0, DAY_MS))).rows()).isEqualTo(10);
      assertThat(rig.metric("levee_surprises_total")).isZero();

      rig.load("flow", rows("a", 0, 4000, 20_000));

      assertThat(client.ask(query(select("a", 0, DAY_MS))).rows()).isEqualTo(20_000);
      assertThat(rig.metric("levee_surprises_total")).isEqualTo(1);
    }
  }
}
