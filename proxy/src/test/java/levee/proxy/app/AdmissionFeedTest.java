package levee.proxy.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicLong;
import levee.model.ledger.Admission;
import levee.model.ledger.AdmissionLimits;
import levee.model.ledger.Headroom;
import levee.protocol.schema.RiakVersion;
import levee.proxy.cluster.NodeState;
import levee.proxy.cluster.NodeStatus;
import levee.proxy.cluster.NodeStatus.Use;
import org.junit.jupiter.api.Test;

class AdmissionFeedTest {
  private final AtomicLong nanos = new AtomicLong(100);
  private final Admission admission = new Admission(1, AdmissionLimits.defaults(), nanos::get);
  private final AdmissionFeed facts = new AdmissionFeed(1, admission, nanos::get);

  private void change(NodeState from, NodeState to) {
    facts.onChange(
        0,
        new NodeStatus(from, Use.IN_SERVICE, RiakVersion.TS_1_5),
        new NodeStatus(to, Use.IN_SERVICE, RiakVersion.TS_1_5));
  }

  @Test
  void aSampleFromWhileTheNodeWasDownDoesNotCountAfterItsReturn() {
    change(NodeState.UNKNOWN, NodeState.DOWN);
    facts.onHeadroom(0, new Headroom.Known(8_000_000_000L, 90));
    change(NodeState.DOWN, NodeState.HEALTHY);
    assertThat(admission.availableBytes()).isEmpty();

    nanos.set(200);
    facts.onHeadroom(0, new Headroom.Known(500_000_000, 150));
    assertThat(admission.availableBytes()).hasValue(500_000_000);
  }

  @Test
  void aBrokenConnectionAloneLeavesTheSampleInForce() {
    facts.onHeadroom(0, new Headroom.Known(500_000_000, 90));
    change(NodeState.HEALTHY, NodeState.UNKNOWN);
    change(NodeState.UNKNOWN, NodeState.HEALTHY);

    assertThat(admission.availableBytes()).hasValue(500_000_000);
  }
}
