package levee.model.cost;

/**
 * Turns the time of a probe, a scan whose filter rejects every row, into rows. No node passes over
 * more than so many rows a second, so any delay only makes the bound looser. The rate never falls,
 * since a slow probe may only show a busy node. Safe for any thread; a lost race loses one sample.
 */
public final class ScanRate {
  /** What a probe takes before its first quantum, and for each empty one, on the reference node. */
  public static final long FIXED_NANOS = 1_000_000;

  private static final double QUANTUM_NANOS = 170_000;

  /** The configured rate is that of rows with this many columns or more. */
  private static final int WIDE_COLUMNS = 12;

  /** A row takes the time of its columns, and of this many more. */
  private static final double COLUMNS_OF_OVERHEAD = 3.4;

  /**
   * The fastest that a quantum was found empty, on the node whose scans the default rate covers.
   */
  private static final double FASTEST_QUANTUM_NANOS = 130_000;

  /** Riak reads this many quanta of one query at once. */
  private static final int PARALLEL_QUANTA = 20;

  /** The rate is kept this far above the fastest that has been seen. */
  private static final double MARGIN = 1.1;

  /** A usual scan runs at about this part of the fastest rate. */
  private static final double USUAL_SHARE = 0.6;

  /** A vnode takes in rows at less than this part of the rate at which it passes over them. */
  private static final double WRITE_SHARE = 0.04;

  /** Fewer rows take less time than the noise in measuring them. */
  private static final long TELLING_ROWS = 2000;

  private final double configuredPerNano;
  private volatile double measuredPerNano;
  private volatile double quantumNanos = QUANTUM_NANOS;
  private volatile long leastNanos = FIXED_NANOS;
  private volatile double usualDelayNanos = 2 * FIXED_NANOS;

  /** The rate is the fastest at which the reference node passes over wide rows, or more. */
  public ScanRate(double rowsPerSecond) {
    configuredPerNano = rowsPerSecond / 1e9;
  }

  /** The most rows that a probe of this time can have passed over, in a table of these columns. */
  public long mostRows(long nanos, long quanta, int columns) {
    return (long) Math.ceil(perNano(quanta) * timesFaster(columns) * (double) scanNanos(nanos));
  }

  private static double timesFaster(int columns) {
    return Math.max(1, (WIDE_COLUMNS + COLUMNS_OF_OVERHEAD) / (columns + COLUMNS_OF_OVERHEAD));
  }

  /** No row is read while a statement is parsed and planned, which is most of the fastest probe. */
  public long scanNanos(long probeNanos) {
    return probeNanos - Math.min(probeNanos, leastNanos) / 3 * 2;
  }

  /** The most rows that can have been written to one quantum in this time. */
  public long mostWrittenRows(long nanos) {
    return (long) Math.ceil(WRITE_SHARE * perNano(1) * (double) nanos);
  }

  /** Takes the time of any probe. */
  public void onProbe(long nanos) {
    if (nanos < leastNanos) {
      leastNanos = nanos;
    }
  }

  /**
   * Hardware that finds quanta empty faster than the reference node has faster cores or more of
   * them, and is taken to scan faster by as much. One quantum is read by one core.
   */
  private double perNano(long quanta) {
    double speedUp =
        Math.min(
            FASTEST_QUANTUM_NANOS / quantumNanos, (double) Math.min(PARALLEL_QUANTA, 2 * quanta));
    return Math.max(measuredPerNano, configuredPerNano * Math.max(1, speedUp));
  }

  /** The rows that explain as much of a probe's time as the usual delays cannot. */
  public long likelyRows(long nanos, long quanta) {
    double unexplainedNanos =
        (double) nanos - 2 * (double) idleNanos(quanta, 0) - 3 * usualDelayNanos;
    return (long) Math.max(0, unexplainedNanos * USUAL_SHARE * configuredPerNano);
  }

  /** The rows that would explain a probe's time if nothing had delayed it. */
  public long undelayedRows(long nanos, long quanta) {
    return (long)
        Math.max(0, (double) (nanos - idleNanos(quanta, 0)) * USUAL_SHARE * perNano(quanta));
  }

  /** What a probe should take on an idle node. */
  public long idleNanos(long quanta, long rows) {
    return FIXED_NANOS
        + (long) (quantumNanos * (double) quanta + (double) rows / (USUAL_SHARE * perNano(quanta)));
  }

  public void onEmptyQuanta(long nanos, long quanta) {
    quantumNanos = Math.max(1, Math.min(quantumNanos, (double) nanos / (double) quanta));
    onProbe((long) ((double) FIXED_NANOS * quantumNanos / QUANTUM_NANOS));
  }

  /** Takes a probe whose rows have since become known. */
  public void onDelay(long nanos, long quanta, long rows) {
    double usualNanos = usualDelayNanos;
    usualDelayNanos =
        usualNanos + (Math.max(0, (double) (nanos - idleNanos(quanta, rows))) - usualNanos) / 8;
  }

  /** By how much a probe of known rows ran faster than the rate allows for; at most 1 if not. */
  public double excess(long nanos, long quanta, int columns, long rows) {
    return rows < TELLING_ROWS
        ? 0
        : MARGIN * (double) rows / (double) Math.max(1, mostRows(nanos, quanta, columns));
  }

  /** For a probe with an {@link #excess}. */
  public void raise(long nanos, int columns, long rows) {
    double perNano = (double) rows / (double) Math.max(1, scanNanos(nanos));
    measuredPerNano = Math.max(measuredPerNano, MARGIN * perNano / timesFaster(columns));
  }
}
