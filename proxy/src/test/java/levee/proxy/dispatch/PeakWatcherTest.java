package levee.proxy.dispatch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.List;
import levee.model.cost.CostLearner;
import levee.model.cost.CostLearners;
import levee.model.cost.CostModel;
import levee.model.cost.Peak;
import levee.model.cost.Price;
import levee.model.cost.Workload;
import levee.model.ledger.Headroom;
import levee.protocol.schema.RiakVersion;
import org.junit.jupiter.api.Test;

class PeakWatcherTest {
  private static final CostModel PRIOR = CostModel.prior(RiakVersion.TS_1_5);
  private static final Workload QUERY = select(100_000);
  private static final Price PRICE = PRIOR.price(QUERY);
  private static final long BYTES = PRICE.bytes();
  private static final long SECOND = 1_000_000_000;

  private final CostLearners learners = new CostLearners(version -> PRIOR);
  private final CostLearner learner = learners.of(RiakVersion.TS_1_5);
  private long now = Long.MAX_VALUE - 20 * SECOND;
  private PeakWatcher watcher = watcher(1);

  @Test
  void learnsThePeakOfAQueryThatRanAloneAndWasScrapedAsItEnded() {
    rest();
    query(BYTES * 89 / 100);
    assertThat(lessons()).as("before its memory has come back").isEmpty();

    aftermath(0);

    assertThat(lessons()).singleElement().extracting(Peak::workload).isEqualTo(QUERY);
    assertThat(lessons().get(0).bytes()).isCloseTo(BYTES, withinPercentage(1));
  }

  @Test
  void aPeakTeachesOnlyTheVersionThatItRanOn() {
    rest();
    PeakWatcher.Run run = watcher.started(RiakVersion.TS_3_0, PRICE);
    run.ended(QUERY);
    scrape(1, BYTES);
    aftermath(0);

    assertThat(learners.learned()).containsOnlyKeys(RiakVersion.TS_3_0);
  }

  @Test
  void anUnderestimateRaisesThePrice() {
    rest();
    query(BYTES * 3 / 2);
    aftermath(0);

    assertThat(learner.model().price(QUERY).bytes()).isGreaterThanOrEqualTo(BYTES * 3 / 2);
  }

  @Test
  void aCoarseScrapeThatMissesThePeakTeachesNothing() {
    rest();
    PeakWatcher.Run run = watcher.started(RiakVersion.TS_1_5, PRICE);
    scrape(1, BYTES / 2);
    now += SECOND;
    run.ended(QUERY);
    scrape(14, 0);
    scrape(15, 0);

    assertThat(lessons()).isEmpty();
  }

  @Test
  void partOfAPeakThatAlreadyExceedsThePriceIsEnough() {
    rest();
    PeakWatcher.Run run = watcher.started(RiakVersion.TS_1_5, PRICE);
    scrape(1, BYTES * 3 / 2);
    now += SECOND;
    run.ended(QUERY);
    scrape(14, 0);

    assertThat(lessons()).extracting(Peak::bytes).containsExactly(BYTES * 3 / 2);
  }

  @Test
  void aNeighbourThatFreesMemoryDoesNotMakeAQueryLookCheap() {
    rest();
    query(BYTES / 2);
    aftermath(-BYTES / 2);

    assertThat(lessons()).isEmpty();
  }

  @Test
  void aNeighbourThatTakesMemoryDoesNotMakeAQueryLookDear() {
    rest();
    query(3 * BYTES);
    aftermath(2 * BYTES);

    assertThat(lessons()).isEmpty();
  }

  @Test
  void headroomThatWasAlreadyMovingTeachesNothing() {
    scrape(1, BYTES / 2);
    scrape(1, 0);
    query(BYTES / 2);
    aftermath(0);

    assertThat(lessons()).isEmpty();
  }

  @Test
  void aGaugeThatNeverMovesTeachesNothing() {
    rest();
    query(0);
    aftermath(0);

    assertThat(lessons()).isEmpty();
  }

  @Test
  void aQueryThatMayHaveReusedAnothersMemoryTeachesNothing() {
    watcher.started(RiakVersion.TS_1_5, PRICE).ended(null);
    rest();
    query(BYTES / 2);
    aftermath(0);

    assertThat(lessons()).isEmpty();
  }

  @Test
  void aQueryThatStillRunsSpoilsOthersHoweverManyHaveComeSince() {
    watcher.started(RiakVersion.TS_1_5, PRICE);
    for (int i = 0; i < 300; i++) {
      watcher.started(RiakVersion.TS_1_5, new Price(5_000_000, 0, 0, 0)).ended(null);
    }
    scrape(30, 0);
    rest();
    query(BYTES);
    aftermath(0);

    assertThat(lessons()).isEmpty();
  }

  @Test
  void smallQueriesDisturbNothing() {
    rest();
    for (int i = 0; i < 1000; i++) {
      watcher.started(RiakVersion.TS_1_5, PRIOR.price(select(10))).ended(select(10));
    }
    query(BYTES);
    aftermath(0);

    assertThat(lessons()).hasSize(1);
  }

  @Test
  void aReplyFarFromItsEstimateTeachesNothing() {
    rest();
    watcher.started(RiakVersion.TS_1_5, PRICE).ended(select(10_000));
    scrape(1, BYTES / 2);
    aftermath(0);

    assertThat(lessons()).isEmpty();
  }

  @Test
  void addsUpWhatFellOnEachNode() {
    watcher = watcher(2);
    for (long taken : new long[] {0, 0, -1, BYTES * 6 / 10}) {
      if (taken < 0) {
        watcher.started(RiakVersion.TS_1_5, PRICE).ended(QUERY);
      } else {
        scrape(1, taken);
        watcher.onHeadroom(1, sample(taken));
      }
    }
    aftermath(0);
    assertThat(lessons()).as("before the second node has reported").isEmpty();

    watcher.onHeadroom(1, sample(0));

    assertThat(lessons().get(0).bytes()).isCloseTo(BYTES * 120 / 89, withinPercentage(1));
  }

  private static Workload select(long rows) {
    return new Workload(rows, 2016, 50, 8, 55, Workload.Kind.ROWS, rows, 8, 55, false, false);
  }

  private PeakWatcher watcher(int nodes) {
    return new PeakWatcher(nodes, learners, () -> now, Runnable::run);
  }

  private void rest() {
    scrape(1, 0);
    scrape(1, 0);
  }

  private void query(long takenBytes) {
    PeakWatcher.Run run = watcher.started(RiakVersion.TS_1_5, PRICE);
    now += 2 * SECOND;
    run.ended(QUERY);
    scrape(1, takenBytes);
  }

  private void aftermath(long takenBytes) {
    scrape(13, takenBytes);
  }

  private void scrape(int secondsLater, long takenBytes) {
    now += secondsLater * SECOND;
    watcher.onHeadroom(0, sample(takenBytes));
  }

  private Headroom sample(long takenBytes) {
    return new Headroom.Known(4_000_000_000L - takenBytes, now);
  }

  private List<Peak> lessons() {
    return learner.learned().served();
  }
}
