package levee.testbed.standin.memory;

/** What long statements and wide rows cost a real node. The measured runs have neither. */
public final class ByteCosts {
  private static final long BYTES_PER_SQL_BYTE = 150;
  private static final long NANOS_PER_SQL_BYTE = 800;

  /** The measured runs include the parsing of statements up to this long. */
  private static final int SHORT_SQL_BYTES = 1000;

  private ByteCosts() {}

  public static Cost ofParsing(int sqlBytes) {
    return sqlBytes <= SHORT_SQL_BYTES
        ? new Cost(0, 0)
        : new Cost(sqlBytes * BYTES_PER_SQL_BYTE, sqlBytes * NANOS_PER_SQL_BYTE);
  }

  /** 300 rows of 200 kB took 118 MB to count, and 180 MB to return. */
  public static long leastPeakBytes(long matchedBytes, long returnedBytes) {
    return 2 * matchedBytes + returnedBytes;
  }
}
