package levee.proxy.admin;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.function.Consumer;
import levee.model.cost.CostLearner;
import levee.model.cost.CostModel;
import levee.model.cost.Peak;
import levee.model.cost.Workload;
import levee.proxy.dispatch.PeakMeasurement;

/** Climbs a ladder, reporting each rung, and refits the model to the peaks that were caught. */
final class Calibration {
  /** A rung may be priced at this share of a node's available memory: room to be wrong twofold. */
  static final double SHARE = 0.5;

  static final int MIN_PEAKS = 3;

  @FunctionalInterface
  interface Cluster {
    /**
     * Runs a rung if its price is at most this share of a node's available memory.
     *
     * @throws IOException if it was not admitted or not answered, which ends the climb
     */
    CalibrationResult run(CalibrationQuery rung, double threshold)
        throws IOException, InterruptedException;
  }

  private final CostLearner learner;
  private final Cluster cluster;
  private final Consumer<String> report;

  Calibration(CostLearner learner, Cluster cluster, Consumer<String> report) {
    this.learner = learner;
    this.cluster = cluster;
    this.report = report;
  }

  void climb(List<CalibrationQuery> rungs) throws InterruptedException {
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
    var peaks = new ArrayList<Peak>();
    double worstRatio = 1;
    for (CalibrationQuery rung : rungs) {
      CalibrationResult trial;
      try {
        trial = cluster.run(rung, SHARE / worstRatio);
      } catch (IOException e) {
        report.accept("Stopped here: " + e.getMessage() + ".");
        break;
      }
      report(rung, trial);
      if (trial.sighting() instanceof PeakMeasurement.Caught caught) {
        peaks.add(new Peak(rung.workload(), caught.bytes(), trial.elapsed().toNanos()));
        worstRatio = Math.max(worstRatio, (double) caught.bytes() / rung.price().bytes());
      }
    }
    refit(peaks);
  }

  private void refit(List<Peak> peaks) {
    if (peaks.size() < MIN_PEAKS) {
      throw new AdminException(
          409,
          "only %d peaks were caught, and a refit needs %d; the model is unchanged"
              .formatted(peaks.size(), MIN_PEAKS));
    }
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

  private void report(CalibrationQuery rung, CalibrationResult trial) {
    Workload workload = rung.workload();
    PeakMeasurement sighting = trial.sighting();
    line(
        rung.table(),
        workload.kind() == Workload.Kind.AGGREGATE ? "total" : "rows",
        workload.protobuf() ? "protobuf" : "TTB",
        Long.toString(workload.rowsMatched()),
        Long.toString(rung.price().bytes() / 1_000_000),
        sighting instanceof PeakMeasurement.Caught caught
            ? Long.toString(caught.bytes() / 1_000_000)
            : "-",
        tenths(OptionalDouble.of((double) trial.elapsed().toMillis()), 1e3),
        tenths(trial.cpuSeconds(), 1),
        tenths(trial.networkBytes(), 1e6),
        sighting instanceof PeakMeasurement.Missed missed ? missed.explanation : "");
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
