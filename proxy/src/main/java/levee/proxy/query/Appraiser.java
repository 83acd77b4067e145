package levee.proxy.query;

import java.util.concurrent.CompletableFuture;
import levee.model.cost.Price;
import levee.model.ledger.Admission;
import levee.protocol.sql.Scan;
import levee.protocol.wire.Encoding;
import levee.proxy.plan.Policy;
import levee.proxy.plan.Prediction;
import levee.proxy.size.Asker;
import levee.proxy.size.Predictor;
import org.jspecify.annotations.Nullable;

/** Prices a scan in the encoding that suits it best. */
final class Appraiser {
  /** Transcoding holds the reply back until it is whole, so it must save the node this much. */
  private static final long MIN_SAVING_BYTES = 4_000_000;

  private final Predictor predictor;
  private final Admission admission;
  private final Quarantine suspects;

  Appraiser(Predictor predictor, Admission admission, Quarantine suspects) {
    this.predictor = predictor;
    this.admission = admission;
    this.suspects = suspects;
  }

  /** What {@link #appraise} gives if it has nothing to count; else null. */
  @Nullable Appraisal atOnce(Inquiry inquiry, Scan scan, Policy policy, long deadlineNanos) {
    Encoding asked = inquiry.query().encoding();
    Prediction prediction =
        predictor.atOnce(scan, cheapest(asked, policy), asker(inquiry, policy, deadlineNanos));
    return prediction == null || isTooRough(prediction, asked, policy)
        ? null
        : choose(scan, policy, prediction, asked);
  }

  /** Counts only as far as the verdict needs. The future never fails. */
  CompletableFuture<Appraisal> appraise(
      Inquiry inquiry, Scan scan, Policy policy, long deadlineNanos) {
    return appraise(inquiry, scan, policy, deadlineNanos, predictor::predict);
  }

  /** Counts even a small scan, for the sake of the figures. */
  CompletableFuture<Appraisal> appraiseClosely(
      Inquiry inquiry, Scan scan, Policy policy, long deadlineNanos) {
    return appraise(inquiry, scan, policy, deadlineNanos, predictor::predictClosely);
  }

  /** Prices the query as it was sent, from what is already known. */
  Appraisal guess(Inquiry inquiry, Scan scan, Policy policy) {
    Encoding encoding = inquiry.query().encoding();
    Prediction prediction = predictor.guess(scan, encoding);
    return new Appraisal(scan, policy, prediction, encoding, prediction.price());
  }

  private interface Method {
    CompletableFuture<Prediction> predict(Scan scan, Encoding upstream, Asker asker);
  }

  private CompletableFuture<Appraisal> appraise(
      Inquiry inquiry, Scan scan, Policy policy, long deadlineNanos, Method method) {
    Encoding asked = inquiry.query().encoding();
    Encoding cheapest = cheapest(asked, policy);
    Asker asker = asker(inquiry, policy, deadlineNanos);
    return method
        .predict(scan, cheapest, asker)
        .thenCompose(
            prediction ->
                isTooRough(prediction, asked, policy)
                    ? predictor.predictClosely(scan, cheapest, asker)
                    : CompletableFuture.completedFuture(prediction))
        .thenApply(prediction -> choose(scan, policy, prediction, asked));
  }

  private static Encoding cheapest(Encoding asked, Policy policy) {
    return policy.transcode() ? Encoding.TTB : asked;
  }

  private Asker asker(Inquiry inquiry, Policy policy, long deadlineNanos) {
    // Slices fit whatever the total, so only a full count can hold them to a cap on rows.
    boolean countAll =
        policy.oversized() == Policy.Oversized.SLICE && policy.maxRows() != Policy.NO_CAP;
    return new Asker(
        inquiry.client(),
        policy.priority(),
        policy.threshold(),
        deadlineNanos,
        countAll ? Long.MAX_VALUE : admission.ceilingBytes(policy.threshold()),
        policy.maxRows());
  }

  /** Whether to transcode is not decided on a guess: a small query goes as it is. */
  private boolean isTooRough(Prediction prediction, Encoding asked, Policy policy) {
    return cheapest(asked, policy) != asked
        && prediction.basis() == Prediction.Basis.PLAUSIBLE
        && suspects.isHeavy(predictor.reprice(prediction, asked));
  }

  private Appraisal choose(Scan scan, Policy policy, Prediction prediction, Encoding asked) {
    Encoding cheapest = cheapest(asked, policy);
    Price cheap = prediction.price();
    Price plain = cheapest == asked ? cheap : predictor.reprice(prediction, asked);
    boolean asItIs =
        plain.bytes() - cheap.bytes() < MIN_SAVING_BYTES
            || (prediction.basis() == Prediction.Basis.PLAUSIBLE && !suspects.isHeavy(plain));
    Price price = suspects.surcharge(scan, asItIs ? plain : cheap);
    return new Appraisal(scan, policy, prediction, asItIs ? asked : cheapest, price);
  }
}
