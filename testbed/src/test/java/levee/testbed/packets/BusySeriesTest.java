package levee.testbed.packets;

import static levee.testbed.packets.Packets.query;
import static levee.testbed.packets.Rig.MINUTE_MS;
import static levee.testbed.packets.Rig.await;
import static levee.testbed.packets.Rig.select;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** One probe stands for the queries of a series that is asked for many times a second. */
class BusySeriesTest extends RigTest {
  /** Long enough that its key bounds nothing. */
  private static final long WIDTH_MS = 2000 * MINUTE_MS;

  private final AtomicLong asked = new AtomicLong();

  private boolean isProbed(Wire client, long fromMs) throws Exception {
    long before = rig.visits(Tap.Visit::isProbe).size();
    assertThat(client.ask(query(select("a", fromMs, fromMs + WIDTH_MS))).error()).isNull();
    return rig.visits(Tap.Visit::isProbe).size() > before;
  }

  private void askUntilUnprobed(Wire client) {
    await(
        () -> {
          int unprobed = 0;
          for (int i = 0; i < 20; i++) {
            unprobed += isProbed(client, asked.incrementAndGet() % 3 * MINUTE_MS) ? 0 : 1;
          }
          return unprobed > 10;
        });
  }

  @Test
  void itStandsOnlyInsideItsRangeAndOnlyForAMoment() throws Exception {
    rig(1).withRows(10).start("budget", "64GB");
    try (Wire client = rig.connect()) {
      askUntilUnprobed(client);
      assertThat(isProbed(client, 5 * WIDTH_MS)).isTrue();

      askUntilUnprobed(client);
      rig.skip(Duration.ofSeconds(1));
      assertThat(isProbed(client, 0)).isTrue();
    }
  }

  @Test
  void withLittleMemoryEveryQueryHasItsOwnProbe() throws Exception {
    rig(1).withRows(10).start("budget", "20MB");
    try (Wire client = rig.connect()) {
      for (int i = 0; i < 50; i++) {
        assertThat(isProbed(client, 0)).isTrue();
      }
    }
  }
}
