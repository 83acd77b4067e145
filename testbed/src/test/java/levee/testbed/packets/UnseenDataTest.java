package levee.testbed.packets;

import static levee.testbed.packets.Packets.query;
import static levee.testbed.packets.Packets.refusal;
import static levee.testbed.packets.Rig.DAY_MS;
import static levee.testbed.packets.Rig.await;
import static levee.testbed.packets.Rig.rows;
import static levee.testbed.packets.Rig.select;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import levee.protocol.schema.Value;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.RiakError;
import levee.testbed.client.Reply;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Queries that are far larger than they look. The node dies if it passes Levee's budget. */
class UnseenDataTest extends RigTest {
  private static final int REFUSED = RiakError.RESULT_TOO_BIG;
  private static final String NOTES =
      "CREATE TABLE notes (s VARCHAR NOT NULL, time TIMESTAMP NOT NULL, note VARCHAR,"
          + " PRIMARY KEY ((s, QUANTUM(time, 1, 'd')), s, time))";
  private static final String ALL_NOTES =
      "SELECT * FROM notes WHERE s = 'a' AND time >= 1000 AND time < 1001000";

  @TempDir Path folder;

  @AfterEach
  void theNodeLives() {
    assertThat(rig.crashes()).isZero();
  }

  private Reply ask(String sql) throws IOException {
    try (Wire client = rig.connect()) {
      return client.ask(query(Encoding.PROTOBUF, sql));
    }
  }

  private static void assertWholeOrRefused(Reply reply, long rows) {
    if (reply.error() == null) {
      assertThat(reply.rows()).isEqualTo(rows);
    } else {
      assertThat(refusal(reply, REFUSED)).contains("too large");
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
  void aBurstOfAnyRateLengthAndPositionIsAnsweredWholeOrRefused(long seed) throws Exception {
    Random random = new Random(seed * 7919);
    long stepMs = 1L << random.nextInt(11);
    int count = random.nextInt(20_000, 90_000);
    long rangeMs = (long) ((double) (stepMs * count) * Math.pow(10, 3 * random.nextDouble()));
    long fromMs = random.nextLong(rangeMs - stepMs * count + 1);
    rig(1).withRows(0).load("flow", rows("a", fromMs, stepMs, count));
    rig.startCapped(random.nextInt(50, 300));
    String sql = select("a", 0, rangeMs);

    assertWholeOrRefused(ask(sql), count);
    Reply counted = ask(sql.replace("*", "COUNT(*)"));
    if (counted.error() == null) {
      assertThat(counted.result().rows()).containsExactly(List.of(new Value.Int(count)));
    }
  }

  @Test
  void rowsLoadedAroundLeveeAfterAQueryDoNotSurpriseIt() throws Exception {
    rig(1).withRows(0).load("flow", rows("a", 0, 15 * Rig.MINUTE_MS, 96));
    rig.startCapped(100);
    assertThat(ask(select("a", 0, DAY_MS)).rows()).isEqualTo(96);

    rig.load("flow", rows("a", 0, 1000, 86_400));

    assertThat(refusal(ask(select("a", 0, DAY_MS)), REFUSED)).contains("too large");
  }

  @Test
  void aTrustedCountIsNotTrustedAfterARestart() throws Exception {
    String[] settings = {"rows.trust_counts", "on", "state_dir", folder.toString()};
    rig(1).withRows(96).startCapped(100, settings);
    assertThat(ask(select("a", 0, DAY_MS)).rows()).isEqualTo(96);

    rig.load("flow", rows("a", 0, 1000, 86_400));
    rig.restartCapped(100, settings);

    assertThat(refusal(ask(select("a", 0, DAY_MS)), REFUSED)).contains("too large");
  }

  @Test
  void aTrustedCountTakesInALongInsert() throws Exception {
    rig(1).withRows(96).startCapped(2000, "rows.trust_counts", "on");
    assertThat(ask(select("a", 0, DAY_MS)).rows()).isEqualTo(96);
    String values =
        LongStream.range(1, 8000)
            .mapToObj(i -> "('a', %d, 1.0)".formatted(Rig.START_MS + 7 * i))
            .collect(Collectors.joining(", "));
    ask("INSERT INTO flow VALUES " + values).requireSuccess();
    int probes = rig.visits(Tap.Visit::isProbe).size();

    assertThat(ask(select("a", 0, DAY_MS)).rows()).isEqualTo(96 + 7999);

    assertThat(rig.visits(Tap.Visit::isProbe)).hasSize(probes);
    assertThat(rig.metric("levee_surprises_total")).isZero();
  }

  @Test
  void rowsThatGrowWideAreRefused() throws Exception {
    rig(1).create(NOTES);
    Value wide = Value.text("x".repeat(200_000));
    for (int first = 1; first <= 1000; first += 10) {
      rig.load(
          "notes",
          LongStream.range(first, first + 10)
              .mapToObj(
                  i ->
                      List.of(
                          Value.text("a"),
                          new Value.Int(1000 * i),
                          i > 200 ? wide : Value.text("x")))
              .toList());
    }
    rig.startCapped(60);

    assertThat(refusal(ask(ALL_NOTES), REFUSED)).contains("too large");
  }

  @ParameterizedTest
  @CsvSource({"100, false", "250, true"})
  void longStatementsTakeTurnsOrAreRefused(long freeMb, boolean oneFits) throws Exception {
    rig(1).create(NOTES);
    rig.startCapped(freeMb);
    List<Wire> clients = new ArrayList<>();
    for (String letter : List.of("a", "b", "c", "d", "e", "f")) {
      clients.add(rig.connect());
      clients
          .get(clients.size() - 1)
          .send(query(ALL_NOTES + " AND note != '" + letter.repeat(1_000_000) + "'"));
    }

    List<Reply> replies = new ArrayList<>();
    for (Wire client : clients) {
      replies.add(client.receive());
      client.close();
    }
    assertThat(replies).allMatch(reply -> reply.error() == null || reply.refused());
    assertThat(replies.stream().anyMatch(reply -> reply.error() == null)).isEqualTo(oneFits);
  }

  @Test
  void aPartitionWithNoQuantumIsBoundedByItsProbe() throws Exception {
    rig(1)
        .create(
            "CREATE TABLE flat (s VARCHAR NOT NULL, time TIMESTAMP NOT NULL, level DOUBLE, PRIMARY KEY ((s), s, time))");
    rig.load("flat", rows("few", 0, 10, 50));
    rig.load("flat", rows("many", 0, 10, 90_000));
    rig.startCapped(150);

    assertThat(ask("SELECT * FROM flat WHERE s = 'few'").rows()).isEqualTo(50);
    assertThat(refusal(ask("SELECT * FROM flat WHERE s = 'many'"), REFUSED))
        .contains("too large", "no quantum");
  }

  @Test
  void observingSendsNothingOfItsOwnButProbes() throws Exception {
    rig(1).withRows(0).load("flow", rows("a", 0, 10, 90_000));
    rig.startCapped(60, "mode", "observe");
    List<String> asked =
        List.of(
            select("a", 0, DAY_MS) + " AND level < 5.0",
            select("a", 899_000, DAY_MS).replace("*", "MAX(level)"));

    for (String sql : asked) {
      ask(sql).requireSuccess();
    }
    await(() -> rig.metric("levee_verdicts_total") == 2);

    assertThat(
            rig.visits(
                visit ->
                    visit.mentions("SELECT")
                        && visit.mentions(Long.toString(Rig.START_MS).substring(0, 4))
                        && !visit.isProbe()))
        .extracting(Tap.Visit::request)
        .filteredOn(
            request ->
                asked.stream().noneMatch(sql -> request.equals(query(Encoding.PROTOBUF, sql))))
        .isEmpty();
  }
}
