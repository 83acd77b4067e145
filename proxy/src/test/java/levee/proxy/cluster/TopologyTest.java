package levee.proxy.cluster;

import static levee.proxy.cluster.Topology.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TopologyTest {
  private final AtomicLong nanos = new AtomicLong();
  private final Topology topology =
      new Topology(2, Duration.ofSeconds(10), nanos::get, new Random(1));

  private void bothAnswer() {
    topology.onPing(0, true);
    topology.onPing(1, true);
  }

  private long picksOfNodeOne() {
    return IntStream.range(0, 1000).filter(i -> topology.pick(NONE, NONE) == 1).count();
  }

  @Test
  void noNodeIsUsedBeforeItAnswers() {
    assertThat(topology.pick(0, NONE)).isEqualTo(NONE);
  }

  @Test
  void aNetworkErrorTakesANodeOutUntilItsNextPing() {
    bothAnswer();
    topology.onNetworkError(0, topology.generation(0));

    assertThat(topology.state(0)).isEqualTo(NodeState.UNKNOWN);
    assertThat(topology.pick(0, NONE)).isEqualTo(1);
    topology.onPing(0, true);
    assertThat(topology.pick(0, NONE)).isZero();
  }

  @Test
  void anErrorFromAConnectionOlderThanTheLastChangeIsIgnored() {
    bothAnswer();
    long opened = topology.generation(0);
    topology.onPing(0, false);
    topology.onPing(0, true);
    topology.onNetworkError(0, opened);

    assertThat(topology.state(0)).isEqualTo(NodeState.HEALTHY);
  }

  @Test
  void theAvoidedNodeIsTheLastResort() {
    bothAnswer();
    assertThat(IntStream.range(0, 10).map(i -> topology.pick(0, 0))).containsOnly(1);

    topology.onPing(1, false);
    assertThat(topology.pick(0, 0)).isZero();
  }

  @Test
  void aNodeThatReturnsIsEasedBackIn() {
    bothAnswer();
    topology.onPing(1, false);
    topology.onPing(1, true);
    assertThat(picksOfNodeOne()).isZero();

    nanos.addAndGet(Duration.ofSeconds(5).toNanos());
    assertThat(picksOfNodeOne()).isBetween(200L, 300L);
    nanos.addAndGet(Duration.ofSeconds(5).toNanos());
    assertThat(picksOfNodeOne()).isEqualTo(500);
  }
}
