package levee.proxy.size;

import levee.model.cost.Workload;
import levee.protocol.sql.Scan;
import levee.protocol.sql.Shape;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.ReplySummary;
import levee.proxy.dispatch.PricedQuery;
import levee.proxy.metrics.Metrics;
import levee.proxy.plan.Prediction;
import org.jspecify.annotations.Nullable;

/** Teaches the row index what a reply shows, and works out what its query really cost. */
public final class ReplyFeedback {
  private static final double[] RATIO_BUCKETS = {0.1, 0.5, 0.8, 0.9, 1.1, 1.25, 2, 10};

  private final Predictor predictor;
  private final Metrics.Histogram rowRatios;

  public ReplyFeedback(Predictor predictor, Metrics metrics) {
    this.predictor = predictor;
    this.rowRatios =
        metrics.histogram(
            "levee_rows_actual_to_predicted_ratio",
            "Rows returned over rows predicted, for plain SELECTs of counted ranges.",
            RATIO_BUCKETS);
  }

  /** For a reply that is no error, in the encoding in which the node was asked. */
  public PricedQuery.Usage onReply(
      Scan scan, Prediction prediction, Encoding upstream, ReplySummary reply) {
    Workload actual = actualWorkload(scan.shape(), prediction, upstream, reply.rows());
    if (actual != null && prediction.rows() > 0) {
      rowRatios.observe((double) reply.rows() / (double) prediction.rows());
    }
    return new PricedQuery.Usage(predictor.observe(scan, prediction, upstream, reply), actual);
  }

  /** Only a plain SELECT's reply shows how many rows the node handled. */
  private static @Nullable Workload actualWorkload(
      Shape shape, Prediction prediction, Encoding upstream, long rows) {
    if (prediction.basis() != Prediction.Basis.COUNTED
        || shape.kind() != Shape.Kind.ROWS
        || shape.buffered()) {
      return null;
    }
    Workload priced = prediction.workload();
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
        upstream == Encoding.PROTOBUF,
        false);
  }
}
