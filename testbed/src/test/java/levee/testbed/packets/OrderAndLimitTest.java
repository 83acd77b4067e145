package levee.testbed.packets;

import static levee.testbed.packets.Packets.query;
import static levee.testbed.packets.Packets.refusal;
import static levee.testbed.packets.Rig.DAY_MS;
import static levee.testbed.packets.Rig.rows;
import static levee.testbed.packets.Rig.select;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.RiakError;
import levee.testbed.client.Reply;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A dashboard's queries are answered by Levee, and never reach Riak's query buffer. */
class OrderAndLimitTest extends RigTest {
  private static final int ROWS = 180 * 96;
  private static final String SIX_MONTHS = select("a", 0, 180 * DAY_MS);

  @BeforeEach
  void load() throws IOException {
    rig(1).withRows(0).load("flow", rows("a", 0, 900_000, ROWS));
  }

  @ParameterizedTest
  @CsvSource({
    "TTB, ORDER BY time DESC LIMIT 1",
    "PROTOBUF, ORDER BY time DESC LIMIT 1",
    "TTB, LIMIT 20",
    "PROTOBUF, LIMIT 20 OFFSET 3000",
    "TTB, ORDER BY time LIMIT 100 OFFSET 1000",
    "PROTOBUF, ORDER BY level DESC LIMIT 10",
    "TTB, ORDER BY level",
    "TTB, AND level < 0.0 ORDER BY time DESC LIMIT 1"
  })
  void theAnswerIsTheNodesOwn(Encoding encoding, String clauses) throws IOException {
    rig.start();
    ByteBuf asked = query(encoding, SIX_MONTHS + " " + clauses);
    try (Wire client = rig.connect();
        Wire direct = rig.connectDirectly()) {
      assertThat(client.ask(asked)).isEqualTo(direct.ask(asked));
    }
    assertThat(rig.visits(visit -> visit.mentions("LIMIT") || visit.mentions("ORDER"))).isEmpty();
  }

  @Test
  void theLatestRowReadsOnlyTheEndOfARangeOfAnyLength() throws IOException {
    AtomicLong read = new AtomicLong();
    rig.on(
        visit -> visit.mentions("SELECT"),
        visit -> {
          Reply reply = visit.run();
          read.addAndGet(visit.mentions("COUNT") ? 0 : reply.rows());
          visit.levee().send(reply.frame());
        });
    rig.start("limits.quanta", "10");
    try (Wire client = rig.connect()) {
      Reply reply =
          client.ask(
              query(select("a", -Rig.START_MS + 1, 180 * DAY_MS) + " ORDER BY time DESC LIMIT 1"));

      assertThat(reply.result().rows()).containsExactly(rows("a", 0, 900_000, ROWS).get(ROWS - 1));
    }
    assertThat(read).hasValueLessThan(ROWS / 5);
  }

  @Test
  void aSortThatPassesMergeMemoryIsRefused() throws IOException {
    rig.start("slicing.merge_memory", "1MB");
    try (Wire client = rig.connect()) {
      assertThat(
              refusal(client.ask(query(SIX_MONTHS + " ORDER BY level")), RiakError.RESULT_TOO_BIG))
          .contains("merge_memory");
      assertThat(client.ask(query(SIX_MONTHS + " ORDER BY level LIMIT 10")).rows()).isEqualTo(10);
    }
  }
}
