package levee.model.ledger;

import static levee.model.ledger.Rig.MB;
import static levee.model.ledger.Rig.MS;
import static levee.model.ledger.Rig.denied;
import static levee.model.ledger.Rig.granted;
import static levee.model.ledger.Rig.price;
import static org.assertj.core.api.Assertions.assertThat;

import levee.model.cost.Price;
import org.junit.jupiter.api.Test;

class RoutingTest {
  private static Price shared(long megabytes, long otherMegabytes) {
    return new Price(megabytes * MB, otherMegabytes * MB, 100 * MS, 0);
  }

  @Test
  void aQueryStaysOnItsNodeIfItFitsThereAndElseGoesWhereMostIsLeft() {
    Rig rig = Rig.withHeadroom(300, 700, 900);
    assertThat(rig.run(100).node()).isZero();
    assertThat(rig.run(400).node()).isEqualTo(2);
    assertThat(rig.run(400).node()).isEqualTo(1);
  }

  @Test
  void smallQueriesWithNoPreferenceSpreadEvenly() {
    Rig rig = Rig.withHeadroom(600, 900);
    for (int i = 0; i < 6; i++) {
      granted(
          rig.admission.request(
              new Claim(price(1), "client", Priority.NORMAL, 0.9, Claim.ANY_NODE, rig.now)));
    }
    assertThat(rig.node(0).runningSmall()).isEqualTo(3);
  }

  @Test
  void neverFitsIsJudgedByTheLargestNode() {
    assertThat(denied(Rig.withHeadroom(200, 900, 600).ask(850)).availableBytes())
        .hasValue(900 * MB);
  }

  @Test
  void theShareOnOtherNodesIsChargedAndReleased() {
    Rig rig = Rig.withHeadroom(1000, 1000);
    Reservation reservation = granted(rig.ask(shared(500, 200)));
    assertThat(rig.node(1).reservedBytes()).isEqualTo(200 * MB);
    assertThat(rig.node(1).runningLarge()).isZero();
    reservation.release(Ending.REPLIED);
    assertThat(rig.node(1).reservedBytes()).isZero();
    assertThat(rig.node(1).lingeringBytes()).isEqualTo(40 * MB + 100 * MB / 3);
  }

  @Test
  void aShareThatDoesNotFitAnotherNodeIsRefusedUnlessThatNodeIsDown() {
    Rig rig = Rig.withHeadroom(1000, 100);
    Grant.Denied denied = denied(rig.ask(shared(500, 200)));
    assertThat(denied.reason()).isEqualTo(Reason.NEVER_FITS);
    assertThat(denied.predictedBytes()).isEqualTo(200 * MB);
    assertThat(denied.availableBytes()).hasValue(100 * MB);
    assertThat(denied.detail()).contains("another node");
    rig.admission.setRole(1, NodeRole.ABSENT);
    granted(rig.ask(shared(500, 200)));
  }

  @Test
  void aNodeThatOnlyReadsRowsIsSentNothingButMustFitItsShare() {
    Rig rig = Rig.withHeadroom(100, 1000);
    rig.admission.setRole(0, NodeRole.READING);
    assertThat(denied(rig.ask(shared(500, 200))).availableBytes()).hasValue(100 * MB);
    assertThat(rig.run(1).node()).isEqualTo(1);
  }

  @Test
  void aNodeOfUnknownHeadroomBearsOnlyASmallShare() {
    Rig rig = Rig.withHeadroom(1000, 1000);
    rig.admission.onHeadroom(1, new Headroom.Unknown("no series"));
    assertThat(denied(rig.ask(shared(500, 200))).reason()).isEqualTo(Reason.HEADROOM_UNKNOWN);
    granted(rig.ask(shared(500, 20)));
  }

  @Test
  void anUnavailableNodeIsSentNothing() {
    Rig rig = Rig.withHeadroom(900, 300);
    rig.admission.setRole(0, NodeRole.ABSENT);
    assertThat(rig.run(1).node()).isEqualTo(1);
    assertThat(rig.admission.ceilingBytes(1)).isEqualTo(300 * MB);
  }

  @Test
  void inAnOutageQueriesWaitForANodeUntilTheirDeadline() {
    Rig rig = Rig.withHeadroom(600);
    rig.admission.setRole(0, NodeRole.ABSENT);
    var early = rig.ask(1);
    rig.advance(1_500);
    var late = rig.ask(100);
    rig.advance(500);
    assertThat(denied(early).reason()).isEqualTo(Reason.NO_NODE);
    assertThat(rig.admission.ceilingBytes(1)).isEqualTo(600 * MB);
    rig.admission.setRole(0, NodeRole.SERVING);
    granted(late);
  }
}
