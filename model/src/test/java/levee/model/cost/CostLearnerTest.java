package levee.model.cost;

import static levee.model.cost.Workloads.count;
import static levee.model.cost.Workloads.select;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import levee.protocol.schema.RiakVersion;
import org.junit.jupiter.api.Test;

class CostLearnerTest {
  private static final CostModel PRIOR = CostModel.prior(RiakVersion.TS_1_5);
  private static final Workload QUERY = select(20_000, true);

  private final CostLearner learner = new CostLearner(PRIOR);

  @Test
  void oneUnderestimateIsCoveredAtOnce() {
    Peak peak = peak(QUERY, 1.8);

    learner.observe(peak);

    assertThat(learner.model().price(QUERY).bytes()).isGreaterThanOrEqualTo(peak.bytes());
  }

  @Test
  void anOverestimateTakesManyPeaksToCorrect() {
    learner.observe(peak(QUERY, 0.6));
    assertThat(priceRatio(QUERY)).isBetween(0.93, 1.0);

    observe(100, peak(QUERY, 0.6));
    assertThat(priceRatio(QUERY)).isBetween(0.6, 0.8);
  }

  @Test
  void memoryReusedByAWorkingNodeDoesNotLowerThePriceForARestartedOne() {
    Workload count = count(176_086);

    learner.calibrate(Collections.nCopies(50, peak(count, 0.5)));

    assertThat(learner.model().expectedBytes(count))
        .isGreaterThan(PRIOR.expectedBytes(count) * 98 / 100);
  }

  @Test
  void aFreakPeakIsBoundedAndFades() {
    learner.observe(peak(QUERY, 1000));
    assertThat(priceRatio(QUERY)).isBetween(1.9, 2.1);

    observe(20, peak(QUERY, 1));
    assertThat(priceRatio(QUERY)).isLessThan(1.1);
  }

  @Test
  void nothingTeachesThatQueriesAreFree() {
    learner.calibrate(Collections.nCopies(1000, peak(QUERY, 0)));
    observe(10, peak(QUERY, 0));

    assertThat(List.of(QUERY, count(100_000), select(10_000, true)))
        .allMatch(w -> learner.model().price(w).bytes() >= 0.59 * PRIOR.expectedBytes(w));
  }

  @Test
  void nothingTeachesThatNoQueryFits() {
    observe(30, peak(QUERY, 1000));

    assertThat(priceRatio(QUERY)).isBetween(3.0, 5.0);
    assertThat(learner.model().price(select(10, false)).bytes()).isLessThan(3_000_000);
  }

  @Test
  void calibrationFitsAHungrierClusterBetweenItsRungs() {
    learner.calibrate(ladder(1.6));

    for (Workload unseen : List.of(select(70_000, false), count(90_000), select(15_000, true))) {
      assertThat((double) learner.model().price(unseen).bytes() / peak(unseen, 1.6).bytes())
          .isBetween(1.0, 1.3);
    }
  }

  @Test
  void calibrationSupersedesWhatServingTaught() {
    learner.observe(peak(QUERY, 2));

    learner.calibrate(ladder(1));

    assertThat(priceRatio(QUERY)).isBetween(0.85, 1.02);
  }

  @Test
  void restoringWhatWasLearnedGivesTheSamePrices() {
    learner.calibrate(ladder(1.2));
    learner.observe(peak(QUERY, 2));
    var restarted = new CostLearner(PRIOR);

    restarted.restore(learner.learned());

    assertThat(restarted.model().price(QUERY)).isEqualTo(learner.model().price(QUERY));
    restarted.restore(LearnedPeaks.NONE);
    assertThat(restarted.model().price(QUERY)).isEqualTo(PRIOR.price(QUERY));
  }

  @Test
  void keepsOnlyTheNewestPeaks() {
    List<Peak> peaks = LongStream.range(0, 5000).mapToObj(i -> new Peak(QUERY, i, 0)).toList();

    var learned = new LearnedPeaks(peaks, peaks);

    assertThat(learned.calibrated()).isEqualTo(peaks.subList(4000, 5000));
    assertThat(learned.served()).isEqualTo(peaks.subList(4800, 5000));
  }

  private static List<Peak> ladder(double factor) {
    return LongStream.of(25_000, 50_000, 100_000, 200_000)
        .boxed()
        .flatMap(n -> List.of(select(n, false), count(n), select(n / 8, true)).stream())
        .map(workload -> peak(workload, factor))
        .toList();
  }

  private static Peak peak(Workload workload, double timesPrior) {
    return new Peak(workload, (long) (timesPrior * PRIOR.expectedBytes(workload)), 1_000_000_000);
  }

  private void observe(int times, Peak peak) {
    for (int i = 0; i < times; i++) {
      learner.observe(peak);
    }
  }

  private double priceRatio(Workload workload) {
    return (double) learner.model().price(workload).bytes() / PRIOR.price(workload).bytes();
  }
}
