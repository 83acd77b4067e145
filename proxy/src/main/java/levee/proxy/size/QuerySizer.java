package levee.proxy.size;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.concurrent.CompletableFuture;
import levee.model.cost.Price;
import levee.model.ledger.Admission;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.Scan;
import levee.protocol.wire.Encoding;
import levee.proxy.dispatch.Caller;
import levee.proxy.dispatch.Quarantine;
import levee.proxy.plan.Policy;
import levee.proxy.plan.Prediction;
import levee.proxy.plan.Size;
import org.jspecify.annotations.Nullable;

/** Prices a client's scan in the encoding that suits it best. */
public final class QuerySizer {
  /** Transcoding holds the reply back until it is whole, so it must save the node this much. */
  private static final long MIN_SAVING_BYTES = 4_000_000;

  private final Predictor predictor;
  private final Admission admission;
  private final Quarantine quarantine;

  public QuerySizer(Predictor predictor, Admission admission, Quarantine quarantine) {
    this.predictor = predictor;
    this.admission = admission;
    this.quarantine = quarantine;
  }

  /**
   * Completes on the caller's event loop, by the caller's deadline.
   *
   * @param closely whether to count even where the plan does not depend on it
   */
  public CompletableFuture<Size> size(
      Scan scan, Encoding asked, Policy policy, Caller caller, boolean closely) {
    Encoding cheapest = policy.transcode() ? Encoding.TTB : asked;
    // Slices fit whatever the total, so only a full count can hold them to a cap on rows.
    boolean countAll =
        policy.oversized() == Policy.Oversized.SLICE && policy.maxRows() != Policy.NO_CAP;
    long ceilingBytes = countAll ? Long.MAX_VALUE : admission.ceilingBytes(policy.threshold());
    SizeRequest request = new SizeRequest(caller, ceilingBytes, policy.maxRows());
    return caller
        .resume(
            closely
                ? predictor.predictClosely(scan, cheapest, request)
                : predictor.predict(scan, cheapest, request))
        .thenCompose(
            prediction ->
                !closely && cheapest != asked && isTooRough(prediction, asked)
                    ? size(scan, asked, policy, caller, true)
                    : completedFuture(choose(scan, prediction, asked, cheapest)));
  }

  /** Prices the query as it was sent, from what is already known. */
  public Size guess(Scan scan, Encoding asked) {
    return choose(scan, predictor.guess(scan, asked), asked, asked);
  }

  /** Whether to transcode is not decided on a guess: a small query goes as it is. */
  private boolean isTooRough(Prediction prediction, Encoding asked) {
    return prediction.basis() == Prediction.Basis.PLAUSIBLE
        && quarantine.isHeavy(predictor.reprice(prediction, asked));
  }

  private Size choose(Scan scan, Prediction prediction, Encoding asked, Encoding cheapest) {
    Price cheap = prediction.price();
    Price plain = cheapest == asked ? cheap : predictor.reprice(prediction, asked);
    boolean asItIs =
        plain.bytes() - cheap.bytes() < MIN_SAVING_BYTES
            || (prediction.basis() == Prediction.Basis.PLAUSIBLE && !quarantine.isHeavy(plain));
    Price price = quarantine.surcharge(scan, asItIs ? plain : cheap);
    return new Size(
        prediction,
        asItIs ? asked : cheapest,
        price,
        quarantine.isHeavy(price),
        quarantine.holds(scan, price));
  }

  /** A start of the scan's range that would fit a node at rest, if there is one. */
  public @Nullable TimeRange fittingRange(Scan scan, Encoding upstream, double threshold) {
    // Headroom moves between a refusal and the next try, so the advice leaves some spare.
    return predictor.fitting(scan, upstream, admission.ceilingBytes(threshold) / 10 * 8);
  }
}
