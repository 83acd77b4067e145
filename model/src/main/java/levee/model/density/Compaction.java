package levee.model.density;

import java.util.ArrayList;
import java.util.List;

/**
 * Keeps a timeline short. Neighbours of one density are joined at once; past the limit, so are
 * those that differ least. Resolution is left where the density changes.
 */
final class Compaction {
  static final int MAX_SPANS = 512;

  private static final long FEW_ROWS = 128;

  private Compaction() {}

  static List<Span> of(List<Span> spans, long nowMs) {
    List<Span> kept = joinAlike(spans, nowMs);
    while (kept.size() > MAX_SPANS) {
      if (!joinCheapest(kept, nowMs)) {
        dropOldest(kept);
        kept = joinAlike(kept, nowMs);
      }
    }
    return kept;
  }

  private static List<Span> joinAlike(List<Span> spans, long nowMs) {
    List<Span> kept = new ArrayList<>(spans.size());
    for (Span next : spans) {
      Span span = next.isKnown(nowMs) ? next : Span.gap(next.fromMs(), next.endMs());
      int last = kept.size() - 1;
      if (last >= 0 && canJoin(kept.get(last), span, nowMs) && alike(kept.get(last), span)) {
        kept.set(last, join(kept.get(last), span, Span.EVEN));
      } else {
        kept.add(span);
      }
    }
    return kept;
  }

  private static boolean canJoin(Span a, Span b, long nowMs) {
    return a.isGap() == b.isGap()
        && a.isFresh(nowMs) == b.isFresh(nowMs)
        && a.ahead() == b.ahead()
        && !a.isChanged()
        && !b.isChanged();
  }

  /** A long span takes in no tiny ones: each would pass, and together they would skew it. */
  private static boolean alike(Span a, Span b) {
    if (a.rows() == 0 || b.rows() == 0) {
      return a.rows() == b.rows();
    }
    if (a.rows() + b.rows() <= FEW_ROWS) {
      return misplacedRows(a, b) <= 1;
    }
    return a.isEven()
        && b.isEven()
        && Math.min(a.rows(), b.rows()) >= FEW_ROWS / 2
        && misplacedRows(a, b) <= 2;
  }

  private static boolean joinCheapest(List<Span> spans, long nowMs) {
    int best = -1;
    double lowest = Double.POSITIVE_INFINITY;
    for (int i = 0; i + 1 < spans.size(); i++) {
      Span a = spans.get(i);
      Span b = spans.get(i + 1);
      // The second term is the larger count that a query which ends inside the pair will need.
      double cost = misplacedRows(a, b) + (double) (a.rows() + b.rows()) / 64;
      if (cost < lowest && canJoin(a, b, nowMs)) {
        best = i;
        lowest = cost;
      }
    }
    if (best < 0) {
      return false;
    }
    Span a = spans.get(best);
    Span b = spans.remove(best + 1);
    boolean agree = misplacedRows(a, b) <= 2 + 0.01 * (double) Math.min(a.rows(), b.rows());
    int checks = agree ? Math.min(Span.EVEN, Math.min(a.checks(), b.checks()) + 1) : 0;
    spans.set(best, join(a, b, checks));
    return true;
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

  private static Span join(Span a, Span b, int checks) {
    return a.resized(a.fromMs(), b.endMs(), a.rows() + b.rows(), checks)
        .expiring(Math.min(a.expiresAtMs(), b.expiresAtMs()));
  }
}
