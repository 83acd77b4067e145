package levee.proxy.size;

import java.util.function.Supplier;
import levee.model.cost.CostModel;
import levee.model.cost.Price;
import levee.model.cost.Workload;
import levee.model.density.CountPlan;
import levee.model.density.Estimate;
import levee.model.ledger.Admission;
import levee.protocol.schema.TimeRange;
import levee.protocol.wire.Encoding;
import levee.proxy.plan.Prediction;
import levee.proxy.plan.Prediction.Basis;
import org.jspecify.annotations.Nullable;

/** Prices a scan from what the index knows, and judges whether that is enough to decide on. */
final class Estimator {
  /** Bounds this near each other are as good as a count. */
  private static final long DOUBT_ROWS = 512;

  private static final long CLOSE_DOUBT_ROWS = 8;
  private static final double DOUBT = 0.03;

  /** Spread counts refuse a scan only if this part of what they suggest is too large. */
  private static final double SCOUTED_SHARE = 0.75;

  /** Rows in a query buffer stall the node long before they fill it. */
  private static final int BUFFERED_ROW_WEIGHT = 4;

  private final Supplier<CostModel> model;
  private final Admission admission;
  private final Scoutings scoutings;

  /**
   * One request for a prediction.
   *
   * @param closely whether to count where the verdict does not depend on it
   */
  record Question(IndexedScan whole, Encoding encoding, SizeRequest request, boolean closely) {}

  Estimator(Supplier<CostModel> model, Admission admission, Scoutings scoutings) {
    this.scoutings = scoutings;
    this.model = model;
    this.admission = admission;
  }

  /** The answer if no count is needed. A filter gets its discount only from counts made with it. */
  @Nullable Prediction atOnce(Question question, long nowMs) {
    IndexedScan whole = question.whole();
    if (!whole.scan().filtered()) {
      return settled(question, whole, nowMs);
    }
    IndexedScan matched = whole.matchedIfKnown();
    Prediction discounted = matched == null ? null : settled(question, matched, nowMs);
    if (discounted != null && discounted.basis() != Basis.PLAUSIBLE) {
      return discounted;
    }
    Prediction full = question.closely() ? null : settled(question, whole, nowMs);
    boolean enough =
        full != null
            && full.basis() != Basis.AT_LEAST
            && !isTooLarge(question.request(), full)
            && (isFew(whole, full.workload().rowsMatched()) || isComfortable(question, full));
    return enough ? full : discounted;
  }

  /** The answer, or null if more counting could change it. */
  @Nullable Prediction settled(Question question, IndexedScan subject, long nowMs) {
    Estimate estimate = subject.estimate(nowMs);
    boolean counted = estimate.unknownMs() == 0;
    if (!counted && subject.isPartition()) {
      return null;
    }
    Prediction most = atMost(subject, question.encoding(), estimate);
    if (!isTooLarge(question.request(), most)) {
      return isCloseEnough(question, subject, estimate, most) ? most : null;
    }
    long least = Math.max(estimate.atLeast(), scoutings.contains(subject) ? scouted(estimate) : 0);
    Prediction floor = at(subject, question.encoding(), estimate, least, Basis.AT_LEAST);
    if (!isTooLarge(question.request(), floor)) {
      return null;
    }
    Basis basis = counted ? Basis.COUNTED : Basis.AT_LEAST;
    return counted && isTight(question, estimate)
        ? most
        : at(subject, question.encoding(), estimate, estimate.rows(), basis);
  }

  private static long scouted(Estimate estimate) {
    return (long) (SCOUTED_SHARE * (double) estimate.likely());
  }

  private boolean isCloseEnough(
      Question question, IndexedScan subject, Estimate estimate, Prediction most) {
    boolean counted = estimate.unknownMs() == 0;
    if (counted && isTight(question, estimate)) {
      return true;
    }
    if (question.closely()) {
      return false;
    }
    if (isFew(subject, estimate.atMost())) {
      return counted || subject.series().table().hasEvidence();
    }
    return counted && estimate.atMost() <= 2 * estimate.rows() && isComfortable(question, most);
  }

  private static boolean isTight(Question question, Estimate estimate) {
    long rows =
        question.closely()
            ? CLOSE_DOUBT_ROWS
            : DOUBT_ROWS / (question.whole().scan().shape().buffered() ? BUFFERED_ROW_WEIGHT : 1);
    return (double) estimate.doubt() <= (double) rows + DOUBT * (double) estimate.rows();
  }

  /** Whether all of the range has been counted, however long ago, and few rows were found. */
  boolean wasFew(IndexedScan subject, long nowMs) {
    Estimate estimate = subject.estimateTrustingStale(nowMs);
    return !subject.isPartition() && estimate.unknownMs() == 0 && isFew(subject, estimate.atMost());
  }

  private static boolean isFew(IndexedScan subject, long rows) {
    int weight = subject.scan().shape().buffered() ? BUFFERED_ROW_WEIGHT : 1;
    return rows <= CountPlan.SMALL_ROWS / weight;
  }

  /** Whether it fits so easily that a lower price would change nothing. */
  private boolean isComfortable(Question question, Prediction prediction) {
    return !prediction.workload().buffered()
        && prediction.price().bytes()
            <= admission.admissibleBytes(question.request().threshold()) / 3;
  }

  /** The answer when there is to be no more counting: stale counts and bounds must do. */
  Prediction last(Question question, IndexedScan matched, long nowMs) {
    Prediction own = last(question.encoding(), question.request(), matched, nowMs);
    if (own.basis() != Basis.COUNTING || !matched.filtered()) {
      return own;
    }
    Prediction full = last(question.encoding(), question.request(), question.whole(), nowMs);
    return full.basis() == Basis.COUNTED && !isTooLarge(question.request(), full) ? full : own;
  }

  private Prediction last(Encoding encoding, SizeRequest request, IndexedScan subject, long nowMs) {
    // All new rows of a series land in its one partition, so an old count of that bounds nothing.
    Estimate estimate =
        subject.isPartition() ? subject.estimate(nowMs) : subject.estimateTrustingStale(nowMs);
    Prediction most = atMost(subject, encoding, estimate);
    if (estimate.unknownMs() == 0) {
      return most;
    }
    // With no ceiling, as when slicing, every guess would pass for an answer.
    boolean fits =
        !isTooLarge(request, most)
            && most.price().bytes() <= admission.ceilingBytes(request.threshold());
    return fits && !subject.isPartition() ? most : unfinished(subject, encoding, nowMs);
  }

  /** Priced at the upper bound if the range is counted or small, and else at the estimate. */
  Prediction guess(IndexedScan subject, Encoding encoding, long nowMs) {
    Estimate estimate = subject.estimateTrustingStale(nowMs);
    boolean bounded =
        estimate.unknownMs() == 0 || (!subject.isPartition() && isFew(subject, estimate.atMost()));
    return bounded ? atMost(subject, encoding, estimate) : unfinished(subject, encoding, nowMs);
  }

  Prediction unfinished(IndexedScan subject, Encoding encoding, long nowMs) {
    Estimate estimate = subject.estimateTrustingStale(nowMs);
    // What has been counted so far may be empty, and unknown is never zero.
    long rows = Math.max(estimate.rows(), Math.min(estimate.atMost(), CountPlan.SMALL_ROWS));
    return at(subject, encoding, estimate, rows, Basis.COUNTING);
  }

  /** The longest start of the subject's window that should be priced within {@code bytes}. */
  @Nullable TimeRange fitting(IndexedScan subject, Encoding encoding, long bytes, long nowMs) {
    return subject
        .window()
        .longest(
            false,
            part -> {
              IndexedScan shorter = subject.over(part);
              Estimate estimate = shorter.estimateTrustingStale(nowMs);
              // The advice must still hold once the range has been counted.
              long rows = estimate.rows() + estimate.rows() / 8;
              return at(shorter, encoding, estimate, rows, Basis.COUNTED).price().bytes() <= bytes;
            });
  }

  /** A partition that may hold this many rows, which is too many to count. */
  Prediction uncountable(IndexedScan subject, Encoding encoding, long rows) {
    return priced(rows, Workloads.of(subject, rows, rows, encoding), Basis.PLAUSIBLE);
  }

  private Prediction atMost(IndexedScan subject, Encoding encoding, Estimate estimate) {
    return priced(
        estimate.rows(),
        Workloads.of(subject, estimate.atMost(), estimate.perQuantum(), encoding),
        estimate.unknownMs() == 0 ? Basis.COUNTED : Basis.PLAUSIBLE);
  }

  private Prediction at(
      IndexedScan subject, Encoding encoding, Estimate estimate, long rows, Basis basis) {
    return priced(
        estimate.rows(), Workloads.of(subject, rows, estimate.likelyPerQuantum(), encoding), basis);
  }

  private Prediction priced(long rows, Workload workload, Basis basis) {
    return new Prediction(rows, workload, price(workload), basis, null);
  }

  Price price(Workload workload) {
    return model.get().price(workload);
  }

  private static boolean isTooLarge(SizeRequest request, Prediction prediction) {
    return prediction.price().bytes() > request.ceilingBytes()
        || prediction.workload().rowsMatched() > request.maxRows();
  }
}
