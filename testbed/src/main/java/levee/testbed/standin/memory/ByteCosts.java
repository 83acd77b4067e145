package levee.testbed.standin.memory;

import levee.protocol.schema.RiakVersion;

/** What long statements and wide rows cost a real node. The measured runs have neither. */
public final class ByteCosts {
  private static final long NANOS_PER_SQL_BYTE = 800;

  /** The measured runs include the parsing of statements up to this long. */
  private static final int SHORT_SQL_BYTES = 1000;

  private ByteCosts() {}

  public static Cost ofParsing(RiakVersion version, int sqlBytes) {
    long bytesPerSqlByte = version == RiakVersion.TS_1_5 ? 150 : 340;
    return sqlBytes <= SHORT_SQL_BYTES
        ? new Cost(0, 0)
        : new Cost(sqlBytes * bytesPerSqlByte, sqlBytes * NANOS_PER_SQL_BYTE);
  }

  /** 300 rows of 200 kB took 118 MB to count, and 180 MB to return. */
  public static long leastPeakBytes(long matchedBytes, long returnedBytes) {
    return 2 * matchedBytes + returnedBytes;
  }
}
