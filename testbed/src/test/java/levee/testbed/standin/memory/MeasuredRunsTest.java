package levee.testbed.standin.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import levee.protocol.schema.RiakVersion;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MeasuredRunsTest {
  private final MeasuredRuns runs = new MeasuredRuns(RiakVersion.TS_1_5);

  @ParameterizedTest
  @CsvSource({"TS_1_5, 0.12, 0.45", "TS_3_0, 0.18, 0.8"})
  void aRunLeftOutIsCloseToWhatTheOthersSay(RiakVersion version, double median, double high) {
    List<MeasuredRuns.Run> all = MeasuredRuns.load(version);
    var errors = new DescriptiveStatistics();
    for (MeasuredRuns.Run run : all) {
      if (run.cost().peakBytes() > 50_000_000) {
        var others = new MeasuredRuns(all.stream().filter(other -> !other.equals(run)).toList());
        double ratio = (double) others.typical(run.work()).peakBytes() / run.cost().peakBytes();
        errors.addValue(Math.abs(ratio - 1));
      }
    }
    assertThat(errors.getN()).isGreaterThan(200);
    assertThat(errors.getPercentile(50)).isLessThan(median);
    assertThat(errors.getPercentile(95)).isLessThan(high);
  }

  @Test
  void riverReadingsThatAreNotAmongTheRunsCostWhatTheyDidOnTheRealNode() {
    assertThat(runs.typical(rivers(true)).peakBytes())
        .isCloseTo(1_384_000_000L, withinPercentage(20));
    assertThat(runs.typical(rivers(false)).peakBytes())
        .isCloseTo(191_000_000L, withinPercentage(20));
  }

  @Test
  void repeatsVaryAsTheRealNodesDid() {
    var random = new SplittableRandom(1);
    var peaks =
        new DescriptiveStatistics(
            DoubleStream.generate(() -> (double) runs.draw(rivers(true), random).peakBytes())
                .limit(200)
                .toArray());
    assertThat(peaks.getStandardDeviation() / peaks.getMean()).isBetween(0.05, 0.10);
  }

  private static Work rivers(boolean protobuf) {
    return new Work(Work.Kind.ROWS, protobuf, 59_860, 2016, 8, 58, 59_860, 8);
  }
}
