package levee.model.ledger;

import static levee.model.ledger.Rig.MB;
import static levee.model.ledger.Rig.MS;
import static levee.model.ledger.Rig.denied;
import static levee.model.ledger.Rig.granted;
import static levee.model.ledger.Rig.price;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import levee.model.cost.Price;
import levee.protocol.schema.RiakVersion;
import org.junit.jupiter.api.Test;

class BoundTest {
  private final Rig rig = Rig.withHeadroom(1000);

  @Test
  void aBoundAboveTheThresholdIsDeniedAtOnceHoweverLowThePrice() {
    assertThat(denied(rig.askBounded(1, 901)).reason()).isEqualTo(Reason.LOOSE_BOUND);
    assertThat(denied(rig.askBounded(100, 901)).reason()).isEqualTo(Reason.LOOSE_BOUND);
    granted(rig.askBounded(1, 900));
  }

  @Test
  void aPriceThatNeverFitsIsNotPutDownToItsBound() {
    assertThat(denied(rig.askBounded(901, 5000)).reason()).isEqualTo(Reason.NEVER_FITS);
  }

  @Test
  void onlyThePriceIsReservedAndLingers() {
    Reservation running = granted(rig.askBounded(100, 800));
    assertThat(rig.node(0).reservedBytes()).isEqualTo(100 * MB);

    running.release(Ending.REPLIED);
    assertThat(rig.node(0).lingeringBytes()).isBetween(1L, 100 * MB);
  }

  @Test
  void aBoundWaitsForThoseThatRun() {
    Reservation first = granted(rig.askBounded(1, 600));
    CompletableFuture<Grant> second = rig.askBounded(1, 600);
    assertThat(second).isNotDone();

    first.release(Ending.REPLIED);
    granted(second);
  }

  @Test
  void aSmallBoundWaitsForABriefLargeQueryAndHoldsNewOnesBack() {
    Reservation slice = granted(rig.askBounded(100, 800));
    CompletableFuture<Grant> waiting = rig.askBounded(1, 500);
    granted(rig.askBounded(1, 20)).release(Ending.REPLIED);
    assertThat(waiting).isNotDone();
    assertThat(rig.ask(50)).isNotDone();

    slice.release(Ending.REPLIED);

    granted(waiting);
  }

  @Test
  void aSmallQueryDoesNotWaitForTheBoundOfASlowOne() {
    Price slow = new Price(100 * MB, 0, 2000 * MS, 0);
    granted(
        rig.admission.request(
            rig.claim(slow, price(800), Claim.Turn.BY_PRICE, Priority.NORMAL, 0)));

    assertThat(denied(rig.askBounded(1, 500)).reason()).isEqualTo(Reason.LOOSE_BOUND);
    granted(rig.askBounded(1, 60));
  }

  @Test
  void aCertainPriceMustFitBesideTheBoundsThatRun() {
    granted(rig.askBounded(100, 800));

    assertThat(rig.ask(700)).isNotDone();
  }

  @Test
  void theAllowanceStandsInWhileHeadroomIsUnknown() {
    Rig blind = Rig.whenUnknown(new UnknownHeadroom.SmallOnly());

    assertThat(denied(blind.askBounded(1, 65)).reason()).isEqualTo(Reason.LOOSE_BOUND);
    granted(blind.askBounded(1, 40));
    granted(blind.askBounded(1, 24));
    assertThat(blind.askBounded(1, 2)).isNotDone();
  }

  @Test
  void theAllowanceStandsInWhileHeadroomIsNearlyGone() {
    rig.sample(0, 40);

    assertThat(denied(rig.askBounded(1, 65)).reason()).isEqualTo(Reason.LOOSE_BOUND);
    granted(rig.askBounded(1, 64));
  }

  @Test
  void anyBoundPassesIfAllIsAdmittedWhileHeadroomIsUnknown() {
    granted(Rig.whenUnknown(new UnknownHeadroom.AdmitAll()).askBounded(1, 1_000_000));
  }

  @Test
  void aBoundsShareMustFitEveryOtherNode() {
    Rig cluster = Rig.withHeadroom(5000, 100);

    assertThat(cluster.admission.boundRoomBytes(RiakVersion.TS_1_5, price(1000), true, 0.9))
        .isEqualTo(900 * MB);
    assertThat(denied(cluster.askBounded(100, 901)).reason()).isEqualTo(Reason.LOOSE_BOUND);
    granted(cluster.askBounded(100, 900));
  }

  @Test
  void theSharesOfBoundsAddUpOnOtherNodesToo() {
    Rig cluster = Rig.withHeadroom(1000, 1000);
    Price bound = new Price(800 * MB, 500 * MB, 100 * MS, 0);
    Claim claim = cluster.claim(price(100), bound, Claim.Turn.BY_PRICE, Priority.NORMAL, 0);

    granted(cluster.admission.request(claim));

    assertThat(cluster.admission.request(claim)).as("800 MB and 500 on each node").isNotDone();
  }
}
