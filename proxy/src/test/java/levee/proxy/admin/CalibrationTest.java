package levee.proxy.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.LongStream;
import levee.model.cost.CostLearner;
import levee.model.cost.CostModel;
import levee.model.cost.Workload;
import levee.proxy.dispatch.PeakMeasurement;
import levee.proxy.headroom.PrometheusSeries;
import org.junit.jupiter.api.Test;

class CalibrationTest {
  private static final CostModel PRIOR = CostModel.prior();
  private static final List<CalibrationQuery> RUNGS =
      LongStream.of(30_000, 45_000, 70_000, 100_000, 150_000)
          .mapToObj(CalibrationTest::rung)
          .toList();

  private final CostLearner learner = new CostLearner(PRIOR);
  private final List<String> report = new ArrayList<>();

  @Test
  void refitsToTheCaughtPeaksAndReportsCpuAndNetworkBesideThem() throws InterruptedException {
    climb((rung, threshold) -> caught(rung.price().bytes() * 3 / 2));

    CalibrationQuery top = RUNGS.get(4);
    assertThat(learner.model().price(top.workload()).bytes())
        .isGreaterThan(top.price().bytes() * 14 / 10);
    assertThat(report.get(0)).contains("peak MB", "CPU s", "network MB");
    assertThat(report.get(5).split(" +", -1))
        .startsWith("rivers", "rows", "TTB", "150000")
        .endsWith(Long.toString(top.price().bytes() * 3 / 2 / 1_000_000), "1.5", "2.5", "-");
    assertThat(report.get(6)).startsWith("Refitted to 5 peaks");
  }

  @Test
  void asksForMoreRoomOnceARungHasExceededItsPrice() throws InterruptedException {
    var thresholds = new ArrayList<Double>();

    climb(
        (rung, threshold) -> {
          thresholds.add(threshold);
          return caught(rung.price().bytes() * (rung.equals(RUNGS.get(1)) ? 2 : 1));
        });

    assertThat(thresholds.stream().mapToDouble(t -> t).toArray())
        .containsExactly(new double[] {0.5, 0.5, 0.25, 0.25, 0.25}, within(1e-9));
  }

  @Test
  void stopsAtTheFirstRefusalAndKeepsWhatItHas() throws InterruptedException {
    climb(
        (rung, threshold) -> {
          if (rung.equals(RUNGS.get(3))) {
            throw new IOException("no room");
          }
          return caught(rung.price().bytes());
        });

    assertThat(report).contains("Stopped here: no room.");
    assertThat(learner.learned().calibrated()).hasSize(3);
  }

  @Test
  void saysWhyPeaksWereMissedAndLeavesTheModelAlone() {
    assertThatThrownBy(
            () -> climb((rung, threshold) -> trial(PeakMeasurement.Missed.OTHER_QUERIES)))
        .hasMessageContaining("only 0 peaks were caught");

    assertThat(report.get(1)).endsWith("other queries ran at the same time");
    assertThat(learner.model()).isSameAs(PRIOR);
  }

  @Test
  void saysWhenTheScrapeIntervalIsTooCoarse() {
    assertThatThrownBy(() -> CalibrationRoute.requireFineScrapes(scrapes(0, 15, 30, 45)))
        .hasMessageContaining("interval of 15 s is too coarse");
    assertThatThrownBy(() -> CalibrationRoute.requireFineScrapes(scrapes(0)))
        .hasMessageContaining("too coarse");
    assertThatCode(() -> CalibrationRoute.requireFineScrapes(scrapes(0, 60, 120, 122, 124, 126)))
        .doesNotThrowAnyException();
  }

  private void climb(Calibration.Cluster cluster) throws InterruptedException {
    new Calibration(learner, cluster, report::add).climb(RUNGS);
  }

  private static List<PrometheusSeries.Point> scrapes(long... seconds) {
    return LongStream.of(seconds)
        .mapToObj(s -> new PrometheusSeries.Point(Instant.ofEpochSecond(s), 1))
        .toList();
  }

  private static CalibrationResult caught(long bytes) {
    return trial(new PeakMeasurement.Caught(bytes));
  }

  private static CalibrationResult trial(PeakMeasurement sighting) {
    return new CalibrationResult(
        sighting, Duration.ofMillis(1500), OptionalDouble.of(2.5), OptionalDouble.empty());
  }

  private static CalibrationQuery rung(long rows) {
    var workload =
        new Workload(rows, 2016, 50, 8, 55, Workload.Kind.ROWS, rows, 8, 55, false, false);
    return new CalibrationQuery("rivers", ByteString.EMPTY, workload, PRIOR.price(workload));
  }
}
