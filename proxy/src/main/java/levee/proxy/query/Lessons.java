package levee.proxy.query;

import levee.model.cost.Price;
import levee.model.cost.Workload;
import levee.protocol.sql.Scan;
import levee.protocol.sql.Shape;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.ReplySummary;
import levee.proxy.dispatch.PeakWatcher;
import levee.proxy.metrics.Metrics;
import levee.proxy.plan.Prediction;
import levee.proxy.size.Predictor;
import org.jspecify.annotations.Nullable;

/** Passes the end of each admitted query on to everything that learns from it. */
final class Lessons {
  private static final double[] RATIO_BUCKETS = {0.1, 0.5, 0.8, 0.9, 1.1, 1.25, 2, 10};

  private final Predictor predictor;
  private final PeakWatcher peaks;
  private final Quarantine suspects;
  private final RecentVerdicts journal;
  private final Metrics.Histogram rowRatios;

  Lessons(
      Predictor predictor,
      PeakWatcher peaks,
      Quarantine suspects,
      RecentVerdicts journal,
      Metrics metrics) {
    this.journal = journal;
    this.predictor = predictor;
    this.peaks = peaks;
    this.suspects = suspects;
    this.rowRatios =
        metrics.histogram(
            "levee_rows_actual_to_predicted_ratio",
            "Rows returned over rows predicted, for plain SELECTs of counted ranges.",
            RATIO_BUCKETS);
  }

  PeakWatcher.Run started(Appraisal appraisal) {
    return peaks.started(appraisal.price());
  }

  /** Returns what the query turns out to have cost. */
  Price replied(Origin origin, Appraisal appraisal, ReplySummary summary, PeakWatcher.Run run) {
    Prediction prediction = appraisal.prediction();
    journal.answered(
        origin,
        appraisal.scan().schema().name(),
        prediction.basis() == Prediction.Basis.COUNTED ? prediction.rows() : null,
        prediction.basis() == Prediction.Basis.COUNTING ? null : appraisal.price().bytes(),
        summary.rows());
    Workload actual = actualWorkload(appraisal, summary.rows());
    run.ended(actual);
    if (actual != null && prediction.rows() > 0) {
      rowRatios.observe((double) summary.rows() / (double) prediction.rows());
    }
    return predictor.observe(appraisal.scan(), prediction, appraisal.upstream(), summary);
  }

  boolean isHeavy(Appraisal appraisal) {
    return suspects.isHeavy(appraisal.price());
  }

  boolean lost(Appraisal appraisal) {
    return suspects.onNodeLost(appraisal.scan(), appraisal.price());
  }

  /** Only a plain SELECT's reply shows how many rows the node handled. */
  private static @Nullable Workload actualWorkload(Appraisal appraisal, long rows) {
    Scan scan = appraisal.scan();
    if (appraisal.prediction().basis() != Prediction.Basis.COUNTED
        || scan.shape().kind() != Shape.Kind.ROWS
        || scan.shape().buffered()) {
      return null;
    }
    Workload priced = appraisal.prediction().workload();
    double scale = (double) rows / (double) Math.max(1, priced.rowsMatched());
    return new Workload(
        rows,
        Math.round((double) priced.rowsPerQuantum() * scale),
        priced.quanta(),
        priced.tableColumns(),
        priced.rowBytes(),
        priced.kind(),
        rows,
        priced.columnsReturned(),
        priced.returnedRowBytes(),
        appraisal.upstream() == Encoding.PROTOBUF,
        false);
  }
}
