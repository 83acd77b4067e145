package levee.model.ledger;

import static levee.model.ledger.Rig.MB;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.IntUnaryOperator;
import levee.model.cost.Price;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The default charges against what a real node kept, with no sample in between. */
class RetentionTest {
  private final Rig rig = new Rig(AdmissionLimits.defaults(), 1);

  RetentionTest() {
    rig.sample(0, 100_000);
  }

  private void run(int queries, Price price, long quanta, IntUnaryOperator partition) {
    for (int i = 1; i <= queries; i++) {
      var footprint = new Footprint(partition.applyAsInt(i), quanta);
      Claim claim =
          new Claim(
              price,
              price,
              Claim.Turn.BY_PRICE,
              "client",
              Priority.NORMAL,
              0.9,
              0,
              rig.now,
              footprint);
      Rig.granted(rig.admission.request(claim)).release(Ending.REPLIED);
    }
  }

  private long chargedAtRestMb() {
    rig.advance(12_000);
    return rig.node(0).lingeringBytes() / MB;
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "8640 narrow rows,         60,  37,  27,   1, 434",
    "25920 narrow in protobuf, 12, 282,  52,   3, 284",
    "60480 narrow rows,        20, 173, 103,   7, 580",
    "46080 medium rows,        20, 214, 127,   8, 576",
    "17280 river rows,         60,  80,  47,   9, 231",
    "57600 river in protobuf,  12, 1332, 99,  29, 273",
    "201600 river rows,        20, 481,  99, 100, 420"
  })
  void aRunOfQueriesIsChargedWhatTheNodeKeptAndLessThanTwice(
      String name, int queries, long priceMb, long vnodeMb, long quanta, long keptMb) {
    run(queries, new Price(priceMb * MB, vnodeMb * MB, 0, 0), quanta, i -> i);
    assertThat(chargedAtRestMb()).isBetween(keptMb * 98 / 100, keptMb * 2);
  }

  @Test
  void aSmallQueryFreesAsMuchAsOneForEachOfItsQuanta() {
    var wide = new WorkerHeapTurnover();
    var narrow = new WorkerHeapTurnover();
    wide.add(4 * MB, new Footprint(1, 3));
    for (int partition = 1; partition <= 3; partition++) {
      narrow.add(4 * MB, new Footprint(partition, 1));
    }
    assertThat(wide.bytes()).isPositive().isLessThan(4 * MB).isEqualTo(narrow.bytes());
  }

  @Test
  void smallQueriesFreeWhatIsRetainedOnlyIfTheyReachManyVnodes() {
    run(20, new Price(173 * MB, 103 * MB, 0, 0), 7, i -> i);
    long before = chargedAtRestMb();
    Price small = new Price(500_000, 400_000, 0, 0);
    run(5000, small, 1, i -> 1 + i % 2);
    assertThat(chargedAtRestMb()).isGreaterThan(before * 98 / 100);
    // The node kept 159 MB after 800 of them, and 18 MB after 2,400.
    run(800, small, 1, i -> i);
    assertThat(chargedAtRestMb()).isBetween(159L, before * 2 / 3);
    run(1600, small, 1, i -> i);
    assertThat(chargedAtRestMb()).isBetween(18L, before / 8);
  }
}
