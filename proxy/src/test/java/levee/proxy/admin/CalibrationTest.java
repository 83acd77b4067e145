package levee.proxy.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.LongStream;
import levee.model.cost.CostLearner;
import levee.model.cost.CostLearners;
import levee.model.cost.CostModel;
import levee.model.cost.Workload;
import levee.protocol.schema.RiakVersion;
import levee.protocol.sql.Scan;
import levee.proxy.dispatch.PeakMeasurement;
import levee.proxy.headroom.PrometheusSeries;
import levee.proxy.size.TestScans;
import org.junit.jupiter.api.Test;

class CalibrationTest {
  private static final Scan SCAN =
      TestScans.scan(
          TestScans.readings(7).replace("TABLE t", "TABLE rivers"),
          "SELECT * FROM rivers WHERE station = 's' AND time > 1 AND time < 9");
  private static final CostModel PRIOR = CostModel.prior(RiakVersion.TS_1_5);
  private static final List<CalibrationQuery> RUNGS =
      LongStream.of(30_000, 45_000, 70_000, 100_000, 150_000)
          .mapToObj(CalibrationTest::step)
          .toList();

  private final CostLearners learners = new CostLearners(version -> PRIOR);
  private final CostLearner learner = learners.of(RiakVersion.TS_1_5);
  private final List<String> report = new ArrayList<>();

  @Test
  void refitsToTheCaughtPeaksAndReportsCpuAndNetworkBesideThem() throws InterruptedException {
    climb((step, threshold) -> caught(step.price().bytes() * 3 / 2));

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
        (step, threshold) -> {
          thresholds.add(threshold);
          return caught(step.price().bytes() * (step.equals(RUNGS.get(1)) ? 2 : 1));
        });

    assertThat(thresholds.stream().mapToDouble(t -> t).toArray())
        .containsExactly(new double[] {0.5, 0.5, 0.25, 0.25, 0.25}, within(1e-9));
  }

  @Test
  void stopsAtTheFirstRefusalAndKeepsWhatItHas() throws InterruptedException {
    climb(
        (step, threshold) -> {
          if (step.equals(RUNGS.get(3))) {
            throw new IOException("no room");
          }
          return caught(step.price().bytes());
        });

    assertThat(report).contains("Stopped here: no room.");
    assertThat(learner.learned().calibrated()).hasSize(3);
  }

  @Test
  void saysWhyPeaksWereMissedAndLeavesTheModelAlone() {
    assertThatThrownBy(
            () -> climb((step, threshold) -> result(PeakMeasurement.Missed.OTHER_QUERIES)))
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

  @Test
  void teachesOnlyTheVersionThatItsQueriesRanOn() throws InterruptedException {
    Scan later =
        TestScans.scan(
            RiakVersion.TS_3_0,
            TestScans.readings(7),
            "SELECT * FROM t WHERE station = 's' AND time > 1 AND time < 9");

    new Calibration(learners, (step, threshold) -> caught(step.price().bytes()), report::add)
        .run(
            RUNGS.stream()
                .map(step -> new CalibrationQuery(later, step.workload(), step.price()))
                .toList());

    assertThat(learners.learned()).containsOnlyKeys(RiakVersion.TS_3_0);
  }

  private void climb(Calibration.Cluster cluster) throws InterruptedException {
    new Calibration(learners, cluster, report::add).run(RUNGS);
  }

  private static List<PrometheusSeries.Point> scrapes(long... seconds) {
    return LongStream.of(seconds)
        .mapToObj(s -> new PrometheusSeries.Point(Instant.ofEpochSecond(s), 1))
        .toList();
  }

  private static CalibrationResult caught(long bytes) {
    return result(new PeakMeasurement.Caught(bytes));
  }

  private static CalibrationResult result(PeakMeasurement peak) {
    return new CalibrationResult(
        peak, Duration.ofMillis(1500), OptionalDouble.of(2.5), OptionalDouble.empty());
  }

  private static CalibrationQuery step(long rows) {
    var workload =
        new Workload(rows, 2016, 50, 8, 55, Workload.Kind.ROWS, rows, 8, 55, false, false);
    return new CalibrationQuery(SCAN, workload, PRIOR.price(workload));
  }
}
