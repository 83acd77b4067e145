package levee.proxy.execute;

import levee.protocol.schema.Quantum;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.Scan;
import levee.proxy.plan.Size;
import levee.proxy.size.ProbeRisk;
import org.jspecify.annotations.Nullable;

/**
 * One query's search for the first rows of a series, on a node that probes can crash. The first
 * rows of a quantum say little of a burst, or of wider rows, further on in it, so a few more are
 * worth their risk there.
 */
final class RiskedProbes {
  /** Each quantum that holds rows is a chance to crash the node. */
  static final int MAX_QUANTA = 2;

  private static final int MAX_IN_A_QUANTUM = 24;

  /** With so many rows expected of a part, the burst has been found. */
  private static final int DENSE_ROWS = 1000;

  private final ProbeRisk risk;
  private @Nullable TimeRange first;
  private int sent;

  RiskedProbes(ProbeRisk risk) {
    this.risk = risk;
  }

  void onSending(Scan part) {
    if (ProbeRisk.isHarmless(part)) {
      return;
    }
    risk.onSearching(part, sent == 0);
    if (!isInProbedQuantum(part)) {
      first = part.range();
      sent = 0;
    }
    sent++;
  }

  /** Whether to probe the part even if its bound can be presumed. */
  boolean isWorthAnother(Size part) {
    return first != null
        && (isInProbedQuantum(part.scan())
            ? sent < MAX_IN_A_QUANTUM && part.rows().evident() < DENSE_ROWS
            : risk.isNew(part.scan()));
  }

  private boolean isInProbedQuantum(Scan part) {
    TimeRange range = part.range();
    Quantum quantum = part.schema().quantum();
    return first != null
        && range != null
        && quantum != null
        && range.fromMs() / quantum.widthMs() <= first.toMs() / quantum.widthMs()
        && range.toMs() / quantum.widthMs() >= first.fromMs() / quantum.widthMs();
  }
}
