package levee.model.ledger;

import static levee.model.ledger.Rig.LIMITS;
import static levee.model.ledger.Rig.MB;
import static levee.model.ledger.Rig.denied;
import static levee.model.ledger.Rig.granted;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import levee.model.ledger.PeerView.Query;
import org.junit.jupiter.api.Test;

/** Limits and nodes that change while queries run. */
class ReloadTest {
  private static void addNode(Rig rig, int node) {
    rig.admission.addNode();
    rig.sample(node, 1000);
    rig.admission.setRole(node, NodeRole.SERVING);
  }

  private static void see(Rig rig, List<Query> running, List<Query> settled) {
    var demand = new PeerView.Demand(false, List.of(0L));
    rig.admission.onPeers(new PeerView(new PeerView.Share(2, false), running, settled, demand));
  }

  @Test
  void moreWorkersLetAWaitingQueryRun() {
    Rig rig = Rig.withHeadroom(10_000);
    rig.run(100);
    rig.run(100);
    var third = rig.ask(100);
    assertThat(third).isNotDone();

    var workers = new AdmissionLimits.Workers(4, 15, Duration.ofSeconds(1), Duration.ofMinutes(1));
    rig.admission.setLimits(
        new AdmissionLimits(LIMITS.small(), workers, LIMITS.linger(), 64, LIMITS.whenUnknown()));

    granted(third).release(Ending.REPLIED);
    assertThat(rig.node(0).runningLarge()).isEqualTo(2);
  }

  @Test
  void anAssumedBudgetCountsAtOnceAndEndsAtOnce() {
    Rig rig = Rig.whenUnknown(LIMITS.whenUnknown());
    var assume = new UnknownHeadroom.Assume(500 * MB);
    rig.admission.setLimits(
        new AdmissionLimits(LIMITS.small(), LIMITS.workers(), LIMITS.linger(), 64, assume));
    granted(rig.ask(100));

    rig.admission.setLimits(LIMITS);
    assertThat(denied(rig.ask(100)).reason()).isEqualTo(Reason.HEADROOM_UNKNOWN);
  }

  @Test
  void aQueryFromBeforeANodeWasAddedFreesNothingThere() {
    Rig rig = Rig.withHeadroom(1000);
    Reservation earlier = granted(rig.askBounded(100, 800));
    addNode(rig, 1);
    earlier.release(Ending.UNSENT);
    rig.admission.setRole(0, NodeRole.REMOVED);

    assertThat(rig.node(1).reservedBytes()).isZero();
    assertThat(granted(rig.askBounded(40, 480)).node()).isEqualTo(1);
    assertThat(rig.askBounded(40, 500)).isNotDone();
  }

  @Test
  void norDoesThatOfAnotherInstance() {
    Rig rig = Rig.withHeadroom(1000);
    var query = new Query("token", Query.UNLISTED, Rig.price(100), 1, 0);
    see(rig, List.of(query), List.of());
    addNode(rig, 1);
    see(rig, List.of(), List.of(query));

    assertThat(rig.node(1).runningLarge()).isZero();
    assertThat(rig.node(1).reservedBytes()).isZero();
  }
}
