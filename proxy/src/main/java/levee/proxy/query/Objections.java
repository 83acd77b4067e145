package levee.proxy.query;

import java.time.Duration;
import java.util.OptionalLong;
import levee.model.ledger.Admission;
import levee.model.ledger.Claim;
import levee.model.ledger.Grant;
import levee.model.ledger.Reason;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.Scan;
import levee.proxy.cluster.Failures;
import levee.proxy.cluster.NodeException;
import levee.proxy.plan.Formats;
import levee.proxy.plan.Prediction;
import levee.proxy.plan.QuerySettings;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;
import levee.proxy.size.Predictor;
import org.jspecify.annotations.Nullable;

/**
 * Finds what stands against a scan, and words it: the reason, the range as read, the figures, and
 * what the client can do.
 */
final class Objections {
  /** As seconds these are the years 2001 to 2286; as milliseconds, January to April 1970. */
  private static final TimeRange LIKELY_SECONDS = new TimeRange(1_000_000_000L, 9_999_999_999L);

  private static final Duration SOON = Duration.ofSeconds(2);

  private final QuerySettings settings;
  private final Predictor predictor;
  private final Admission admission;
  private final Quarantine suspects;

  Objections(
      QuerySettings settings, Predictor predictor, Admission admission, Quarantine suspects) {
    this.settings = settings;
    this.predictor = predictor;
    this.admission = admission;
    this.suspects = suspects;
  }

  /** What needs no counting, and so takes constant time. */
  @Nullable Refusal beforeCounting(Scan scan) {
    // Riak's limit is on whole quanta, and a range can touch one more than it spans.
    if (scan.quanta() - 1 <= settings.maxQuanta()) {
      return null;
    }
    String reason =
        "the range spans %s quanta, and at most %s are allowed"
            .formatted(Formats.count(scan.quanta()), Formats.count(settings.maxQuanta()));
    return refusal(RefusalReason.TOO_MANY_QUANTA, scan, reason, "", "Ask for a shorter range.");
  }

  /** What keeps an appraised scan from being offered to admission at all. */
  @Nullable Refusal beforeAdmission(Appraisal appraisal) {
    Prediction prediction = appraisal.prediction();
    long cap = appraisal.policy().maxRows();
    if (prediction.rows() > cap && prediction.basis() != Prediction.Basis.COUNTING) {
      String reason = "the query matches more than the cap of " + Formats.count(cap) + " rows";
      return priced(RefusalReason.ROW_CAP, appraisal, reason, "Ask for a shorter range.");
    }
    if (suspects.isQuarantined(appraisal.scan(), appraisal.price())) {
      String reason = "a node was lost while it ran this query, which may have been the cause";
      return priced(RefusalReason.SUSPECT, appraisal, reason, retry(settings.quarantine()));
    }
    return switch (prediction.basis()) {
      case COUNTED, PLAUSIBLE -> null;
      case AT_LEAST -> tooLarge(appraisal);
      case COUNTING -> counting(appraisal);
      case FAILED -> countFailed(appraisal, prediction.failure());
    };
  }

  private Refusal counting(Appraisal appraisal) {
    return priced(
        RefusalReason.COUNTING, appraisal, "the range is still being counted", retry(SOON));
  }

  /** A price that is only a floor is never admitted, even if headroom has risen since. */
  private Refusal tooLarge(Appraisal appraisal) {
    Grant.Denied denied = admission.preview(appraisal.claim(this, Claim.ANY_NODE, 0)).obstacle();
    return denied != null && !denied.reason().temporary()
        ? denied(appraisal, denied)
        : priced(
            RefusalReason.COUNTING, appraisal, "the range is only partly counted", retry(SOON));
  }

  private Refusal countFailed(Appraisal appraisal, @Nullable Throwable failure) {
    Throwable cause = failure == null ? null : Failures.unwrap(failure);
    String reason =
        "the range cannot be counted" + (cause == null ? "" : ": " + Failures.describe(cause));
    RefusalReason outcome =
        cause instanceof NodeException ? RefusalReason.NO_NODE : RefusalReason.COUNT_FAILED;
    return priced(outcome, appraisal, reason, retry(SOON));
  }

  Refusal denied(Appraisal appraisal, Grant.Denied denied) {
    // Such a price is a bound on a range that was not counted in time. The query may be tiny.
    if (denied.reason().temporary()
        && denied.reason() != Reason.NO_NODE
        && appraisal.prediction().basis() == Prediction.Basis.PLAUSIBLE
        && appraisal.scan().range() != null
        && suspects.isHeavy(appraisal.price())) {
      return counting(appraisal);
    }
    return refusal(
        RefusalReason.of(denied.reason()),
        appraisal.scan(),
        denied.detail(),
        figures(appraisal, denied.predictedBytes(), denied.availableBytes()),
        denied.retryAfter().isZero() ? shorten(appraisal, denied) : retry(denied.retryAfter()));
  }

  private String shorten(Appraisal appraisal, Grant.Denied denied) {
    if (denied.reason() == Reason.STALLS_NODE) {
      return "Ask for a shorter range, or drop LIMIT and ORDER BY.";
    }
    long ceiling = admission.ceilingBytes(appraisal.policy().threshold());
    // Headroom moves between this refusal and the next try, so the advice leaves some spare.
    TimeRange fits = predictor.fitting(appraisal.scan(), appraisal.upstream(), ceiling / 10 * 8);
    if (fits == null) {
      return "Ask for fewer rows.";
    }
    return "This range would fit: %s (%d to %d)."
        .formatted(Formats.range(fits), fits.fromMs(), fits.toMs());
  }

  private static String retry(Duration after) {
    return "Retry in " + Formats.duration(after) + ".";
  }

  private Refusal priced(RefusalReason outcome, Appraisal appraisal, String reason, String advice) {
    String figures = figures(appraisal, appraisal.price().bytes(), admission.availableBytes());
    return refusal(outcome, appraisal.scan(), reason, figures, advice);
  }

  private static String figures(Appraisal appraisal, long predictedBytes, OptionalLong available) {
    Prediction.Basis basis = appraisal.prediction().basis();
    return ": predicted %s, available %s"
        .formatted(
            switch (basis) {
              case COUNTED, PLAUSIBLE -> Formats.bytes(predictedBytes);
              case AT_LEAST -> "roughly " + Formats.bytes(predictedBytes);
              case COUNTING, FAILED -> "unknown";
            },
            available.isPresent() ? Formats.bytes(Math.max(0, available.getAsLong())) : "unknown");
  }

  private static Refusal refusal(
      RefusalReason outcome, Scan scan, String reason, String figures, String advice) {
    TimeRange range = scan.range();
    String scanned = range == null ? "The whole partition" : "Range " + Formats.range(range);
    String hint =
        range != null && (looksLikeSeconds(range.fromMs()) || looksLikeSeconds(range.toMs()))
            ? " A bound looks like seconds, but Riak counts milliseconds."
            : "";
    return Refusal.of(outcome, reason + ". " + scanned + figures + "." + hint + " " + advice)
        .about(scan.schema().name());
  }

  private static boolean looksLikeSeconds(long bound) {
    return bound >= LIKELY_SECONDS.fromMs() && bound <= LIKELY_SECONDS.toMs();
  }
}
