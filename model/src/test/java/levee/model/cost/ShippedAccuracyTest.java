package levee.model.cost;

import static levee.protocol.schema.RiakVersion.TS_1_5;
import static levee.protocol.schema.RiakVersion.TS_3_0;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import levee.model.cost.ShippedPeaks.Shipped;
import levee.protocol.schema.RiakVersion;
import org.apache.commons.math3.stat.descriptive.rank.Median;
import org.junit.jupiter.api.Test;

/** Prices each table's peaks by a fit to the other tables, and prints the scores for the docs. */
class ShippedAccuracyTest {
  private static final double THRESHOLD = 0.9;
  private static final double TELLING_BYTES = 50e6;

  private record Priced(long peak, long expected, long price) {}

  private record Case(boolean dangerous, boolean refused) {}

  private record Scores(
      double underPrice,
      double underThreshold,
      double medianError,
      double worstRatio,
      double sensitivity,
      double specificity) {}

  @Test
  void onePointFivePricesTablesThatItHasNotSeen() {
    Scores scores = score("1.5.2", heldOut(TS_1_5));

    assertThat(scores.underThreshold()).isGreaterThan(0.8);
    assertThat(scores.medianError()).isLessThan(0.13);
    assertThat(scores.sensitivity()).isGreaterThan(0.97);
    assertThat(scores.specificity()).isGreaterThan(0.93);
  }

  @Test
  void threePricesTablesThatItHasNotSeen() {
    Scores scores = score("3.0", heldOut(TS_3_0));

    assertThat(scores.underThreshold()).isGreaterThan(0.9);
    assertThat(scores.medianError()).isLessThan(0.15);
    assertThat(scores.sensitivity()).isGreaterThan(0.98);
    assertThat(scores.specificity()).isGreaterThan(0.89);
  }

  @Test
  void threeCoversANodeThatHasJustStarted() {
    CostModel model = CostModel.prior(TS_3_0);
    List<Priced> first =
        ShippedPeaks.read(TS_3_0).stream()
            .filter(Shipped::restarted)
            .map(shipped -> price(model, shipped))
            .toList();

    Scores scores = score("3.0, after a restart", first);

    assertThat(scores.underPrice()).isGreaterThan(CostModel.COVERAGE);
    assertThat(scores.underThreshold()).isGreaterThan(0.85);
  }

  /** Tables of the same readings, such as rivers_7d and rivers_90d, are held out together. */
  private static List<Priced> heldOut(RiakVersion version) {
    List<Shipped> all = ShippedPeaks.read(version);
    var priced = new ArrayList<Priced>();
    for (String readings : all.stream().map(ShippedAccuracyTest::readings).distinct().toList()) {
      Predicate<Shipped> held = shipped -> readings(shipped).equals(readings);
      CostModel model =
          CostModel.fit(
              version,
              all.stream()
                  .filter(held.or(Shipped::restarted).negate())
                  .map(Shipped::peak)
                  .toList());
      all.stream().filter(held).forEach(shipped -> priced.add(price(model, shipped)));
    }
    return priced;
  }

  private static String readings(Shipped shipped) {
    return shipped.table().replaceFirst("_.*", "");
  }

  private static Priced price(CostModel model, Shipped shipped) {
    Workload workload = shipped.peak().workload();
    return new Priced(
        shipped.peak().bytes(), model.expectedBytes(workload), model.price(workload).bytes());
  }

  private static Scores score(String name, List<Priced> all) {
    List<Priced> large = all.stream().filter(one -> one.peak() > TELLING_BYTES).toList();
    List<Case> cases =
        IntStream.range(0, 7)
            .mapToObj(step -> (100L << 20) * Math.pow(8, step / 6.0))
            .flatMap(
                headroom ->
                    all.stream()
                        .map(
                            one ->
                                new Case(
                                    one.peak() > headroom, one.price() > THRESHOLD * headroom)))
            .toList();
    List<Case> dangerous = cases.stream().filter(Case::dangerous).toList();
    List<Case> safe = cases.stream().filter(one -> !one.dangerous()).toList();
    var scores =
        new Scores(
            share(large, one -> one.peak() <= one.price()),
            share(large, one -> THRESHOLD * one.peak() <= one.price()),
            new Median()
                .evaluate(
                    large.stream()
                        .mapToDouble(one -> Math.abs((double) one.expected() / one.peak() - 1))
                        .toArray()),
            large.stream()
                .mapToDouble(one -> (double) one.peak() / one.price())
                .max()
                .orElseThrow(),
            share(dangerous, Case::refused),
            share(safe, one -> !one.refused()));
    System.out.printf(
        Locale.ROOT,
        "%s: %d peaks, %d above 50 MB, %d dangerous cases, %d safe; %s%n",
        name,
        all.size(),
        large.size(),
        dangerous.size(),
        safe.size(),
        scores);
    return scores;
  }

  private static <T> double share(List<T> all, Predicate<T> test) {
    return (double) all.stream().filter(test).count() / all.size();
  }
}
