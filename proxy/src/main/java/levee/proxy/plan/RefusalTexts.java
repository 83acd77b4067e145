package levee.proxy.plan;

import java.time.Duration;
import java.util.OptionalLong;
import levee.model.ledger.Grant;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.Scan;
import org.jspecify.annotations.Nullable;

/**
 * Words a scan's refusals: the reason, the range as read, the figures, and what the client can do.
 */
public record RefusalTexts(Scan scan, Capacity capacity) {
  /** As seconds these are the years 2001 to 2286; as milliseconds, January to April 1970. */
  private static final TimeRange LIKELY_SECONDS = new TimeRange(1_000_000_000L, 9_999_999_999L);

  private static final Duration SOON = Duration.ofSeconds(2);
  private static final String SHORTEN = "Ask for a shorter range.";

  Refusal tooManyQuanta(long maxQuanta) {
    String cause =
        "the range spans %s quanta, and at most %s are allowed"
            .formatted(Formats.count(scan.quanta()), Formats.count(maxQuanta));
    return refusal(RefusalReason.TOO_MANY_QUANTA, cause, "", SHORTEN);
  }

  Refusal overCap(Size size, long maxRows) {
    String cause = "the query matches more than the cap of " + Formats.count(maxRows) + " rows";
    return priced(RefusalReason.ROW_CAP, size, cause, SHORTEN);
  }

  Refusal quarantined(Size size, Duration quarantine) {
    String cause = "a node was lost while it ran this query, which may have been the cause";
    return priced(RefusalReason.SUSPECT, size, cause, retry(quarantine));
  }

  Refusal unsized(Size size) {
    return priced(
        RefusalReason.COUNTING,
        size,
        "the node is too busy for the query's size to be found",
        retry(SOON));
  }

  Refusal mayBeTooLarge(Size part) {
    long boundBytes = part.bound().bytes();
    Refusal.Figures figures = figures(boundBytes, capacity.availableBytes());
    return refusal(
            RefusalReason.TOO_LARGE,
            "the query may be too large for the free memory of the node",
            words("up to ", figures),
            "Ask for fewer rows.")
        .with(figures);
  }

  /** The denial may be of one step, so its figure can be less than the whole query's. */
  Refusal denied(Size size, Grant.Denied denial) {
    return priced(
        RefusalReason.of(denial.reason()),
        size,
        figures(
            predicted(size, Math.max(size.price().bytes(), denial.predictedBytes())),
            denial.availableBytes()),
        denial.detail(),
        denial.retryAfter().isZero() ? shorten(size) : retry(denial.retryAfter()));
  }

  /** For a statement that has no scan, and is priced by its text. */
  public static Refusal longStatement(Grant.Denied denial) {
    Refusal.Figures figures = figures(denial.predictedBytes(), denial.availableBytes());
    String advice =
        denial.retryAfter().isZero() ? "Send a shorter statement." : retry(denial.retryAfter());
    String text =
        "%s. A statement this long%s. %s".formatted(denial.detail(), words("", figures), advice);
    return Refusal.of(RefusalReason.of(denial.reason()), text).with(figures);
  }

  private String shorten(Size size) {
    TimeRange fits = capacity.fittingRange(size);
    return fits == null
        ? "Ask for fewer rows."
        : "This range would fit: %s (%d to %d)."
            .formatted(Formats.range(fits), fits.fromMs(), fits.toMs());
  }

  private static String retry(Duration after) {
    return "Retry in " + Formats.duration(after) + ".";
  }

  private Refusal priced(RefusalReason reason, Size size, String cause, String advice) {
    Refusal.Figures figures =
        figures(predicted(size, size.price().bytes()), capacity.availableBytes());
    return priced(reason, size, figures, cause, advice);
  }

  private Refusal priced(
      RefusalReason reason, Size size, Refusal.Figures figures, String cause, String advice) {
    String hedge = size.rows().basis() == Size.Basis.COUNTED ? "" : "roughly ";
    return refusal(reason, cause, words(hedge, figures), advice).with(figures);
  }

  private static @Nullable Long predicted(Size size, long bytes) {
    return size.rows().isGuess() && !size.heavy() ? null : bytes;
  }

  private static Refusal.Figures figures(@Nullable Long predicted, OptionalLong available) {
    return new Refusal.Figures(
        predicted, available.isPresent() ? Math.max(0, available.getAsLong()) : null);
  }

  private static String words(String hedge, Refusal.Figures figures) {
    Long predicted = figures.predictedBytes();
    Long available = figures.availableBytes();
    return ": predicted %s, available %s"
        .formatted(
            predicted == null ? "unknown" : hedge + Formats.bytes(predicted),
            available == null ? "unknown" : Formats.bytes(available));
  }

  private Refusal refusal(RefusalReason reason, String cause, String figures, String advice) {
    TimeRange range = scan.range();
    String scanned = range == null ? "The whole partition" : "Range " + Formats.range(range);
    String hint =
        range != null && (looksLikeSeconds(range.fromMs()) || looksLikeSeconds(range.toMs()))
            ? " A bound looks like seconds, but Riak counts milliseconds."
            : "";
    return Refusal.of(reason, cause + ". " + scanned + figures + "." + hint + " " + advice);
  }

  private static boolean looksLikeSeconds(long bound) {
    return bound >= LIKELY_SECONDS.fromMs() && bound <= LIKELY_SECONDS.toMs();
  }
}
