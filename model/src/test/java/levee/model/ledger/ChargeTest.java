package levee.model.ledger;

import static levee.model.ledger.Rig.MB;
import static levee.model.ledger.Rig.MS;
import static levee.model.ledger.Rig.denied;
import static levee.model.ledger.Rig.granted;
import static levee.model.ledger.Rig.price;
import static org.assertj.core.api.Assertions.assertThat;

import levee.model.cost.Price;
import org.junit.jupiter.api.Test;

class ChargeTest {
  /** What workers keep of a price of 400 MB: 6.7 in a vnode's, and 60 in the query's own. */
  private static final long KEPT_BYTES = 66_666_666;

  private final Rig rig = Rig.withHeadroom(1000);

  @Test
  void queriesThatEachFitAreNotAllAdmittedOnOneSample() {
    rig.run(600);
    var second = rig.ask(600);
    rig.advance(2_000);
    assertThat(denied(second).reason()).isEqualTo(Reason.MEMORY_BUSY);
    assertThat(denied(second).retryAfter()).isPositive();
  }

  @Test
  void onlyTheFirstReleaseCounts() {
    Reservation first = rig.run(200);
    rig.run(300);
    first.release(Ending.UNSENT);
    first.release(Ending.REPLIED);
    first.release(Ending.ABANDONED);
    rig.advance(1_000);
    assertThat(rig.node(0).reservedBytes()).isEqualTo(300 * MB);
    assertThat(rig.node(0).lingeringBytes()).isZero();
    assertThat(rig.node(0).runningLarge()).isEqualTo(1);
  }

  @Test
  void whatASampleHoldsOfARunningQueryIsNotChargedAgain() {
    rig.run(400);
    long before = rig.admission.availableBytes().orElseThrow();
    rig.advance(1_000);
    rig.sample(0, 700);
    assertThat(rig.node(0).reservedBytes()).isEqualTo(100 * MB);
    assertThat(rig.admission.availableBytes()).hasValue(before);
  }

  @Test
  void oneFallIsNotCreditedToTwoQueries() {
    rig.run(300);
    rig.run(300);
    rig.advance(1_000);
    rig.sample(0, 600);
    assertThat(rig.node(0).reservedBytes()).isEqualTo(200 * MB);
  }

  @Test
  void aSampleOlderThanAQueryHoldsNoneOfIt() {
    long sampledAt = rig.now + MS;
    rig.advance(500);
    rig.run(400);
    rig.admission.onHeadroom(0, new Headroom.Known(700 * MB, sampledAt));
    assertThat(rig.node(0).reservedBytes()).isEqualTo(400 * MB);
  }

  @Test
  void aFinishedQueryFadesAndWhatIsRetainedWaitsForASample() {
    rig.run(400).release(Ending.REPLIED);
    assertThat(rig.node(0).lingeringBytes()).isEqualTo(80 * MB + KEPT_BYTES);
    rig.advance(5_000);
    assertThat(rig.node(0).lingeringBytes()).isEqualTo(40 * MB + KEPT_BYTES);
    rig.advance(50_000);
    assertThat(rig.node(0).lingeringBytes()).isEqualTo(KEPT_BYTES);
    rig.sample(0, 990);
    assertThat(rig.admission.availableBytes()).hasValue(990 * MB);
  }

  @Test
  void aSampleTakenAfterTheReplyReplacesTheCharge() {
    rig.run(400).release(Ending.REPLIED);
    rig.advance(1_000);
    rig.sample(0, 700);
    assertThat(rig.admission.availableBytes()).hasValue(700 * MB);
  }

  @Test
  void aFixedBudgetComesBackButForWhatWorkersKeep() {
    rig.admission.onHeadroom(0, new Headroom.Fixed(500 * MB));
    rig.run(400).release(Ending.REPLIED);
    assertThat(rig.admission.availableBytes()).hasValue(420 * MB - KEPT_BYTES);
    rig.advance(10_001);
    assertThat(rig.admission.availableBytes()).hasValue(500 * MB - KEPT_BYTES);
  }

  @Test
  void aStreamOfSmallQueriesDoesNotFillTheLedger() {
    rig.run(400).release(Ending.REPLIED);
    for (int i = 0; i < 200_000; i++) {
      rig.run(5).release(Ending.REPLIED);
      if (i % 100 == 0) {
        rig.advance(100);
      }
    }
    assertThat(rig.node(0).lingeringBytes()).isBetween(1L, 50 * MB);
  }

  @Test
  void countsThatFindFewRowsRunBackToBack() {
    for (int i = 0; i < 500; i++) {
      rig.run(850).settle(price(1));
    }
    rig.advance(20);
    assertThat(rig.node(0).lingeringBytes()).isBetween(1L, 10 * MB);
  }

  @Test
  void aQueryThatTookMoreThanItsPriceLingersAtWhatItTook() {
    rig.run(10).settle(price(400));
    assertThat(rig.node(0).lingeringBytes()).isEqualTo(80 * MB + KEPT_BYTES);
  }

  @Test
  void aQueryThatWillNeverReplyIsHeldForItsWorkTimeUpToTheCap() {
    granted(rig.ask(new Price(100 * MB, 0, 7_000 * MS, 0))).release(Ending.ABANDONED);
    granted(rig.ask(new Price(200 * MB, 0, Price.MAX, 0))).release(Ending.NODE_LOST);
    rig.advance(6_999);
    assertThat(rig.node(0).runningLarge()).isEqualTo(2);
    rig.advance(1);
    assertThat(rig.node(0).reservedBytes()).isEqualTo(200 * MB);
    rig.advance(53_000);
    assertThat(rig.node(0).runningLarge()).isZero();
    assertThat(rig.node(0).reservedBytes()).isZero();
  }

  @Test
  void headroomAtRestFollowsAQuietNodeWithOneSample() {
    rig.run(5);
    rig.advance(1_000);
    rig.sample(0, 300);
    assertThat(denied(rig.ask(400)).reason()).isEqualTo(Reason.NEVER_FITS);
    rig.sample(0, 2000);
    rig.run(1700);
  }

  @Test
  void aStormDoesNotLowerHeadroomAtRest() {
    Reservation running = rig.run(800);
    rig.advance(1_000);
    rig.sample(0, 250);
    running.release(Ending.REPLIED);
    rig.advance(3_000);
    rig.sample(0, 400);
    assertThat(rig.node(0).atRestBytes()).hasValue(1000 * MB);
    assertThat(rig.ask(800)).isNotDone();
    rig.advance(11_000);
    rig.sample(0, 800);
    assertThat(rig.node(0).atRestBytes()).hasValue(800 * MB + 2 * KEPT_BYTES + 1);
    rig.run(700);
  }

  @Test
  void aFallThatQueriesCannotExplainLowersHeadroomAtRestEvenInAStorm() {
    rig.run(100);
    rig.advance(1_000);
    rig.sample(0, 200);
    assertThat(rig.node(0).atRestBytes()).hasValue(300 * MB);
  }
}
