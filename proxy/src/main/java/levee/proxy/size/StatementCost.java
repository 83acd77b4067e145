package levee.proxy.size;

import levee.protocol.schema.RiakVersion;
import levee.protocol.sql.Condition;
import levee.protocol.sql.Scan;

/** What a statement's own text and filters take from a node, whatever rows it finds. */
record StatementCost(long bytes, long nanos) {
  private static final long NANOS_PER_SQL_BYTE = 900;

  /** On Riak TS 3.0, two bytes of an IN list make a comparison, so its length says too little. */
  private static final double BYTES_PER_COMPARISON = 5000;

  /** Each quantum gets a copy of the filters. */
  private static final double BYTES_PER_COPIED_COMPARISON = 850;

  private static final double NANOS_PER_COPIED_COMPARISON = 3000;

  /** Far beyond any node, and small enough to add to a price. */
  private static final double MOST = 1e17;

  static StatementCost of(Scan scan, int sqlBytes) {
    double comparisons = 0;
    if (scan.version() != RiakVersion.TS_1_5) {
      for (Condition filter : scan.filters()) {
        comparisons += comparisons(filter);
      }
    }
    double copies = comparisons * (double) scan.quanta();
    double filterBytes = BYTES_PER_COMPARISON * comparisons + BYTES_PER_COPIED_COMPARISON * copies;
    return new StatementCost(
        textBytes(scan.version(), sqlBytes) + (long) Math.min(MOST, filterBytes),
        NANOS_PER_SQL_BYTE * sqlBytes
            + (long) Math.min(MOST, NANOS_PER_COPIED_COMPARISON * copies));
  }

  /** Riak's lexer makes lists of a statement, and copies them. Measured on 1 MB literals. */
  static long textBytes(RiakVersion version, int sqlBytes) {
    return switch (version) {
      case TS_1_5 -> 160L * sqlBytes;
      case TS_3_0 -> 360L * sqlBytes;
    };
  }

  private static int comparisons(Condition condition) {
    if (condition instanceof Condition.And and) {
      return comparisons(and.left()) + comparisons(and.right());
    }
    if (condition instanceof Condition.Or or) {
      return comparisons(or.left()) + comparisons(or.right());
    }
    return 1;
  }
}
