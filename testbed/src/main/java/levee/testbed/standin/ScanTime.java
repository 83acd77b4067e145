package levee.testbed.standin;

/** The time that a real node usually takes to pass over rows, even when its filter rejects all. */
final class ScanTime {
  private static final long QUERY_NANOS = 300_000;
  private static final long QUANTUM_NANOS = 170_000;
  private static final long ROW_NANOS = 500;
  private static final double BYTES_PER_NANO = 1.3;

  private ScanTime() {}

  static long nanos(long quanta, long rows, long bytes) {
    return QUERY_NANOS
        + quanta * QUANTUM_NANOS
        + rows * ROW_NANOS
        + (long) (bytes / BYTES_PER_NANO);
  }
}
