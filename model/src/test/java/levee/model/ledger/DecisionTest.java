package levee.model.ledger;

import static levee.model.ledger.Rig.MB;
import static levee.model.ledger.Rig.MS;
import static levee.model.ledger.Rig.denied;
import static levee.model.ledger.Rig.granted;
import static levee.model.ledger.Rig.price;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import levee.model.cost.Price;
import org.junit.jupiter.api.Test;

class DecisionTest {
  @Test
  void admitsUpToTheThresholdAndRefusesAboveItAtOnce() {
    Rig rig = Rig.withHeadroom(1000);
    Grant.Denied denied = denied(rig.ask(new Price(900 * MB + 1, 0, 0, 0)));
    assertThat(denied.reason()).isEqualTo(Reason.NEVER_FITS);
    assertThat(denied.availableBytes()).hasValue(1000 * MB);
    assertThat(denied.retryAfter()).isZero();
    assertThat(rig.admission.ceilingBytes(0.9)).isEqualTo(900 * MB);
    granted(rig.ask(900));
  }

  @Test
  void aStrictThresholdBindsSmallQueriesToo() {
    Rig rig = Rig.withHeadroom(1000);
    Claim strict = new Claim(price(20), "client", Priority.NORMAL, 0.01, 0, rig.now);
    assertThat(denied(rig.admission.request(strict)).reason()).isEqualTo(Reason.NEVER_FITS);
  }

  @Test
  void unknownHeadroomLetsSmallQueriesGoOnAndRefusesLargeOnesWithItsReason() {
    Rig rig = Rig.withHeadroom(1000);
    rig.admission.onHeadroom(0, new Headroom.Unknown("the sample is 95 s old"));
    Grant.Denied denied = denied(rig.ask(33));
    assertThat(denied.reason()).isEqualTo(Reason.HEADROOM_UNKNOWN);
    assertThat(denied.detail()).contains("the sample is 95 s old");
    assertThat(denied.availableBytes()).isEmpty();
    rig.run(32);
    rig.run(32);
    assertThat(rig.ask(1)).as("past the allowance").isNotDone();
  }

  @Test
  void unknownHeadroomFollowsThePolicy() {
    Rig refusing = Rig.whenUnknown(new UnknownHeadroom.RefuseAll());
    assertThat(denied(refusing.ask(0)).reason()).isEqualTo(Reason.HEADROOM_UNKNOWN);

    Rig admitting = Rig.whenUnknown(new UnknownHeadroom.AdmitAll());
    admitting.run(1_000_000);
    admitting.run(1_000_000);
    assertThat(admitting.ask(100)).as("workers still count").isNotDone();

    Rig assuming = Rig.whenUnknown(new UnknownHeadroom.Assume(200 * MB));
    assertThat(denied(assuming.ask(181)).reason()).isEqualTo(Reason.NEVER_FITS);
    assuming.run(180);
  }

  @Test
  void aWaitingLargeQueryIsRefusedWhenHeadroomBecomesUnknown() {
    Rig rig = Rig.withHeadroom(600);
    rig.run(500);
    var waiting = rig.ask(500);
    rig.admission.onHeadroom(0, new Headroom.Unknown("no series"));
    assertThat(denied(waiting).reason()).isEqualTo(Reason.HEADROOM_UNKNOWN);
  }

  @Test
  void smallQueriesGoOnWhenLargeOnesHaveTakenEverything() {
    Rig rig = Rig.withHeadroom(600);
    rig.run(540);
    assertThat(rig.ask(100)).isNotDone();
    rig.run(30);
    rig.run(30);
  }

  @Test
  void theAllowanceStopsAtTheFloor() {
    Rig rig = Rig.withHeadroom(600);
    rig.run(540);
    rig.sample(0, 600);
    rig.advance(1);
    rig.sample(0, 35);
    var waiting = rig.ask(4);
    assertThat(waiting).isNotDone();
    rig.sample(0, 40);
    granted(waiting);
  }

  @Test
  void aLongStallIsRefusedWhateverTheMemory() {
    Grant.Denied denied = denied(Rig.withHeadroom(9000).ask(new Price(MB, 0, 0, 3_500 * MS)));
    assertThat(denied.reason()).isEqualTo(Reason.STALLS_NODE);
    assertThat(denied.detail()).contains("3.5 s", "1.0 s");
  }

  @Test
  void stallsTakeTurnsWithoutHoldingUpOtherQueries() {
    for (long stallMs : new long[] {300, 900}) {
      Rig rig = Rig.withHeadroom(9000);
      Price stalling = new Price(MB, 0, 0, stallMs * MS);
      Reservation first = granted(rig.ask(stalling));
      var second = rig.ask(stalling);
      assertThat(second).isNotDone();
      rig.run(1);
      rig.run(100);
      first.release(Ending.REPLIED);
      granted(second);
    }
  }

  @Test
  void aSlowScanIsLargeEvenIfItNeedsLittleMemory() {
    Rig rig = Rig.withHeadroom(600);
    granted(rig.ask(new Price(MB, 0, 5_000 * MS, 0)));
    assertThat(rig.node(0).runningLarge()).isEqualTo(1);
  }

  @Test
  void aPreviewSaysWhatARequestWouldMeetAndReservesNothing() {
    Rig rig = Rig.withHeadroom(600);
    Claim claim = rig.claim(price(300), "client", Priority.NORMAL);
    assertThat(rig.admission.preview(claim).obstacle()).isNull();
    assertThat(rig.admission.preview(claim).availableBytes()).hasValue(600 * MB);
    rig.run(300);
    assertThat(rig.admission.preview(claim).obstacle())
        .extracting(Grant.Denied::reason)
        .isEqualTo(Reason.MEMORY_BUSY);
    assertThat(rig.ask(300)).isNotDone();
    assertThat(rig.admission.preview(rig.claim(price(50), "other", Priority.NORMAL)).obstacle())
        .extracting(Grant.Denied::reason)
        .isEqualTo(Reason.QUEUED_BEHIND);
  }

  @Test
  void observedQueriesAreChargedAtAnyPrice() {
    Rig rig = Rig.withHeadroom(600);
    List<Reservation> observed = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      Price most = new Price(Price.MAX, Price.MAX, Price.MAX, Price.MAX);
      observed.add(rig.admission.charge(rig.claim(most, "client", Priority.NORMAL), 0));
    }
    assertThat(rig.admission.availableBytes()).hasValue(0);
    observed.forEach(reservation -> reservation.release(Ending.UNSENT));
    assertThat(rig.admission.availableBytes()).hasValue(600 * MB);
  }
}
