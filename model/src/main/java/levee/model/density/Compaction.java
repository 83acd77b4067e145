package levee.model.density;

import java.util.ArrayList;
import java.util.List;

/**
 * Keeps a timeline short. Neighbours with next to no rows are joined at once; past the limit, so
 * are those whose densities differ least. Resolution is left where the density changes.
 */
final class Compaction {
  static final int MAX_SPANS = 512;

  private static final long FEW_ROWS = 128;

  private Compaction() {}

  /** Counts that expired before {@code forgottenMs} become gaps. */
  static List<Span> of(List<Span> spans, long nowMs, long forgottenMs) {
    List<Span> kept = joinAlike(spans, nowMs, forgottenMs);
    while (kept.size() > MAX_SPANS) {
      if (!joinCheapest(kept, nowMs)) {
        dropOldest(kept);
        kept = joinAlike(kept, nowMs, forgottenMs);
      }
    }
    return kept;
  }

  private static List<Span> joinAlike(List<Span> spans, long nowMs, long forgottenMs) {
    List<Span> kept = new ArrayList<>(spans.size());
    for (Span next : spans) {
      Span span = next.expiresAtMs() > forgottenMs ? next : Span.gap(next.fromMs(), next.endMs());
      int last = kept.size() - 1;
      if (last >= 0 && canJoin(kept.get(last), span, nowMs) && alike(kept.get(last), span)) {
        kept.set(last, join(kept.get(last), span));
      } else {
        kept.add(span);
      }
    }
    return kept;
  }

  private static boolean canJoin(Span a, Span b, long nowMs) {
    return a.isGap() == b.isGap()
        && a.isFresh(nowMs) == b.isFresh(nowMs)
        && a.tracked() == b.tracked()
        && !a.isChanged()
        && !b.isChanged();
  }

  private static boolean alike(Span a, Span b) {
    if (a.rows() == 0 || b.rows() == 0) {
      return a.rows() == b.rows();
    }
    return a.rows() + b.rows() <= FEW_ROWS && misplacedRows(a, b) <= 1;
  }

  private static boolean joinCheapest(List<Span> spans, long nowMs) {
    int best = -1;
    double lowest = Double.POSITIVE_INFINITY;
    for (int i = 0; i + 1 < spans.size(); i++) {
      Span a = spans.get(i);
      Span b = spans.get(i + 1);
      // The second term is the looser bound that a query which ends inside the pair will have.
      double cost = misplacedRows(a, b) + (double) (a.rows() + b.rows()) / 64;
      if (cost < lowest && canJoin(a, b, nowMs)) {
        best = i;
        lowest = cost;
      }
    }
    if (best >= 0) {
      spans.set(best, join(spans.get(best), spans.remove(best + 1)));
    }
    return best >= 0;
  }

  private static void dropOldest(List<Span> spans) {
    int oldest = -1;
    for (int i = 0; i < spans.size(); i++) {
      Span span = spans.get(i);
      if (!span.isGap() && (oldest < 0 || span.expiresAtMs() < spans.get(oldest).expiresAtMs())) {
        oldest = i;
      }
    }
    spans.set(oldest, Span.gap(spans.get(oldest).fromMs(), spans.get(oldest).endMs()));
  }

  /** How wrong prorating the joined span would be at the old boundary. */
  private static double misplacedRows(Span a, Span b) {
    double portion = (double) a.widthMs() / (double) (b.endMs() - a.fromMs());
    return Math.abs((double) a.rows() - portion * (double) (a.rows() + b.rows()));
  }

  private static Span join(Span a, Span b) {
    return a.resized(a.fromMs(), b.endMs(), a.rows() + b.rows()).expiringBy(b.expiresAtMs());
  }
}
