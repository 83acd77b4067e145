package levee.model.ledger;

import static levee.model.ledger.Rig.MB;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import java.util.function.IntUnaryOperator;
import levee.model.cost.CostModel;
import levee.model.cost.Price;
import levee.model.cost.Workload;
import levee.protocol.schema.RiakVersion;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The default charges against what a real node with a ring of 8 kept. */
class RetentionTest {
  private static final CostModel MODEL = CostModel.prior(RiakVersion.TS_1_5);
  private static final Price DAY = price(3, 8640, 1);
  private static final Price MINUTES = price(3, 60, 1);

  private final Rig rig = new Rig(AdmissionLimits.defaults(), 1);

  private static Price price(int columns, long perQuantum, long quanta) {
    return price(MODEL, columns, perQuantum, quanta);
  }

  private static Price price(CostModel model, int columns, long perQuantum, long quanta) {
    long rows = perQuantum * quanta;
    double bytes = 7.5 * columns;
    return model.price(
        new Workload(
            rows,
            perQuantum,
            quanta,
            columns,
            bytes,
            Workload.Kind.ROWS,
            rows,
            columns,
            bytes,
            false,
            false));
  }

  private static void run(
      Rig rig, int queries, Price price, long quanta, IntUnaryOperator partition) {
    for (int i = 0; i < queries; i++) {
      var footprint = new Footprint(partition.applyAsInt(i), quanta);
      var claim =
          new Claim(
              price,
              price,
              Claim.Turn.BY_PRICE,
              "client",
              Priority.NORMAL,
              0.9,
              Optional.empty(),
              0,
              rig.now,
              footprint,
              null);
      rig.admission.charge(claim, 0).release(Ending.REPLIED);
    }
  }

  private void runDays(int queries) {
    run(rig, queries, DAY, 1, i -> i);
  }

  private void budget(long megabytes) {
    rig.admission.onHeadroom(0, new Headroom.Fixed(megabytes * MB));
  }

  private long chargedAtRestMb() {
    rig.advance(12_000);
    return rig.node(0).lingeringBytes() / MB;
  }

  @ParameterizedTest(name = "{0} queries of {1} columns, with {2} rows in each of {3} quanta")
  @CsvSource({
    " 60, 3, 8640,   1, 434",
    "240, 3,  500,   1,  26",
    "240, 3, 2000,   1, 115",
    "  6, 3, 8640,   4, 163",
    " 20, 3, 8640,   7, 580",
    " 20, 8, 5760,   8, 576",
    "160, 8, 2880,   1, 230",
    "  6, 8,  160, 365,  73"
  })
  void aRunOfQueriesIsChargedAboutWhatTheNodeKept(
      int queries, int columns, long perQuantum, int quanta, long keptMb) {
    budget(100_000);
    run(rig, queries, price(columns, perQuantum, quanta), quanta, i -> i * quanta);
    assertThat(chargedAtRestMb()).isBetween(keptMb * 9 / 10, keptMb * 3 / 2);
  }

  @ParameterizedTest(name = "{0} queries of {1} columns, with {2} rows in each of {3} quanta")
  @CsvSource({
    " 60,  3, 8640,   1, 307",
    " 12,  3, 8640,   7, 344",
    "160,  8, 2000,   1, 114",
    "  4,  8,   50, 365,  27",
    "100, 20, 1440,   1, 169"
  })
  void onRiakThreeItIsChargedNoLessThanTheNodeKept(
      int queries, int columns, long perQuantum, int quanta, long keptMb) {
    budget(100_000);
    Price price = price(CostModel.prior(RiakVersion.TS_3_0), columns, perQuantum, quanta);
    run(rig, queries, price, quanta, i -> i * quanta);
    assertThat(chargedAtRestMb()).isBetween(keptMb, keptMb * 2);
  }

  @Test
  void timeFreesNothingUnderABudget() {
    budget(1000);
    runDays(40);
    long charged = chargedAtRestMb();
    rig.advance(3_600_000);
    assertThat(chargedAtRestMb()).isEqualTo(charged).isGreaterThan(240);
  }

  @Test
  void smallQueriesFreeTheHeapsOnlyIfTheyReachManyVnodes() {
    budget(1000);
    runDays(200);
    long before = chargedAtRestMb();
    run(rig, 5000, MINUTES, 1, i -> 1);
    assertThat(chargedAtRestMb()).isBetween(before * 3 / 4, before);
    // The node kept 159 MB after 800 of them, and 25 MB after 2,400.
    run(rig, 800, MINUTES, 1, i -> i);
    assertThat(chargedAtRestMb()).isGreaterThan(159);
    run(rig, 1600, MINUTES, 1, i -> i);
    assertThat(chargedAtRestMb()).isLessThan(25);
  }

  @Test
  void onePartitionReachesOnlyTheWorkersOfItsReplicas() {
    budget(1000);
    run(rig, 200, DAY, 1, i -> 5);
    assertThat(chargedAtRestMb()).isBetween(30 * 6L, 40 * 6L);
  }

  @Test
  void aLargerRingKeepsMore() {
    budget(100_000);
    runDays(40);
    long before = chargedAtRestMb();
    rig.admission.onRing(new Ring(64, 1));
    assertThat(chargedAtRestMb()).isEqualTo(before);
    runDays(3000);
    assertThat(chargedAtRestMb()).isBetween(640 * 6L, 640 * 7L);
  }

  @Test
  void aNodeKeepsNoMoreThanItsPartOfTheRingCan() {
    budget(100_000);
    rig.admission.onRing(new Ring(64, 4));
    runDays(3000);
    assertThat(chargedAtRestMb()).isBetween(160 * 6L, 160 * 7L);
  }

  @Test
  void largeHeapsAreWelcomeUntilTheyHoldAQuarterOfTheHeadroom() {
    budget(600);
    var oneQuantum = new Footprint(1, 1);
    Price sixHours = price(3, 2160, 1);
    assertThat(rig.admission.heapExcess(DAY, oneQuantum, Long.MAX_VALUE)).isLessThan(1);
    runDays(23);
    assertThat(rig.admission.heapExcess(DAY, oneQuantum, Long.MAX_VALUE)).isGreaterThan(2);
    assertThat(rig.admission.heapExcess(sixHours, oneQuantum, Long.MAX_VALUE)).isLessThan(1);
  }

  @Test
  void fullHeapsNeverShutOutTheQueriesThatFreeThem() {
    budget(20);
    runDays(200);
    rig.advance(12_000);
    assertThat(Rig.granted(rig.ask(5))).isNotNull();
    assertThat(rig.ask(12)).isNotDone();
  }

  @Test
  void aSampleThatHoldsTheHeapsNeitherLowersHeadroomAtRestNorChargesThemAgain() {
    rig.sample(0, 1000);
    runDays(200);
    long keptMb = chargedAtRestMb();
    rig.advance(60_000);
    rig.sample(0, 1000 - keptMb);
    assertThat(rig.node(0).atRestBytes()).hasValue(1000 * MB);
    runDays(200);
    assertThat(chargedAtRestMb()).isLessThan(2);
  }

  @Test
  void heapsThatASampleShowsToBeGoneAreChargedOnlyAsTheyGrowAgain() {
    rig.sample(0, 1000);
    runDays(200);
    rig.advance(60_000);
    rig.sample(0, 1000);
    assertThat(chargedAtRestMb()).isZero();
    runDays(10);
    assertThat(chargedAtRestMb()).isBetween(60L, 130L);
  }

  @Test
  void aLateSampleHoldsOnlyTheHeapsOfItsTime() {
    rig.sample(0, 1000);
    runDays(10);
    long earlyMb = chargedAtRestMb();
    long sampledAt = rig.now;
    rig.advance(1_000);
    run(rig, 20, DAY, 1, i -> 10 + i);
    rig.advance(30_000);
    rig.admission.onHeadroom(0, new Headroom.Known((1000 - earlyMb) * MB, sampledAt));
    assertThat(chargedAtRestMb()).isBetween(20 * 6L, 20 * 7L);
  }
}
