package levee.proxy.admin;

import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Consumer;
import levee.model.cost.CostLearner;
import levee.model.cost.CostLearners;
import levee.model.cost.CostModel;
import levee.model.cost.Peak;
import levee.model.cost.Workload;
import levee.protocol.schema.RiakVersion;
import levee.proxy.dispatch.PeakMeasurement;

/** Runs ever larger queries, reporting each, and refits each version's model to its peaks. */
final class Calibration {
  /** A step may be priced at this share of a node's available memory: room to be wrong twofold. */
  static final double SHARE = 0.5;

  static final int MIN_PEAKS = 3;

  @FunctionalInterface
  interface Cluster {
    /**
     * Runs a step if its price is at most this share of a node's available memory.
     *
     * @throws IOException if it was not admitted or not answered, which ends the calibration
     */
    CalibrationResult run(CalibrationQuery step, double threshold)
        throws IOException, InterruptedException;
  }

  private final CostLearners learners;
  private final Cluster cluster;
  private final Consumer<String> report;

  Calibration(CostLearners learners, Cluster cluster, Consumer<String> report) {
    this.learners = learners;
    this.cluster = cluster;
    this.report = report;
  }

  void run(List<CalibrationQuery> steps) throws InterruptedException {
    line(
        "table",
        "query",
        "encoding",
        "rows",
        "price MB",
        "peak MB",
        "time s",
        "CPU s",
        "network MB",
        "");
    Map<RiakVersion, List<Peak>> peaks = new EnumMap<>(RiakVersion.class);
    double worstRatio = 1;
    for (CalibrationQuery step : steps) {
      CalibrationResult result;
      try {
        result = cluster.run(step, SHARE / worstRatio);
      } catch (IOException e) {
        report.accept("Stopped here: " + e.getMessage() + ".");
        break;
      }
      report(step, result);
      if (result.peak() instanceof PeakMeasurement.Caught caught) {
        peaks
            .computeIfAbsent(step.scan().version(), version -> new ArrayList<>())
            .add(new Peak(step.workload(), caught.bytes(), result.elapsed().toNanos()));
        worstRatio = Math.max(worstRatio, (double) caught.bytes() / step.price().bytes());
      }
    }
    int most = peaks.values().stream().mapToInt(List::size).max().orElse(0);
    if (most < MIN_PEAKS) {
      throw new AdminException(
          409,
          "only %d peaks were caught, and a refit needs %d; the model is unchanged"
              .formatted(most, MIN_PEAKS));
    }
    peaks.values().removeIf(ofVersion -> ofVersion.size() < MIN_PEAKS);
    peaks.forEach((version, ofVersion) -> refit(learners.of(version), ofVersion));
  }

  private void refit(CostLearner learner, List<Peak> peaks) {
    CostModel before = learner.model();
    learner.calibrate(peaks);
    var change =
        peaks.stream()
            .map(Peak::workload)
            .mapToDouble(w -> (double) learner.model().price(w).bytes() / before.price(w).bytes())
            .summaryStatistics();
    report.accept(
        String.format(
            Locale.ROOT,
            "Refitted to %d peaks. Their prices are now %.2f to %.2f times what they were.",
            peaks.size(),
            change.getMin(),
            change.getMax()));
  }

  private void report(CalibrationQuery step, CalibrationResult result) {
    Workload workload = step.workload();
    PeakMeasurement peak = result.peak();
    line(
        step.scan().schema().name(),
        workload.kind() == Workload.Kind.AGGREGATE ? "total" : "rows",
        workload.protobuf() ? "protobuf" : "TTB",
        Long.toString(workload.rowsMatched()),
        Long.toString(step.price().bytes() / 1_000_000),
        peak instanceof PeakMeasurement.Caught caught
            ? Long.toString(caught.bytes() / 1_000_000)
            : "-",
        tenths(OptionalDouble.of((double) result.elapsed().toMillis()), 1e3),
        tenths(result.cpuSeconds(), 1),
        tenths(result.networkBytes(), 1e6),
        peak instanceof PeakMeasurement.Missed missed ? missed.explanation : "");
  }

  private void line(Object... cells) {
    report.accept(
        String.format(Locale.ROOT, "%-20s %-6s %-8s %9s %9s %9s %7s %7s %10s  %s", cells)
            .stripTrailing());
  }

  private static String tenths(OptionalDouble value, double unit) {
    return value.isEmpty() ? "-" : String.format(Locale.ROOT, "%.1f", value.getAsDouble() / unit);
  }
}
