package levee.proxy.size;

import levee.protocol.schema.RiakVersion;

/** What a statement's own text takes from a node, whatever rows it finds. */
public record StatementCost(long bytes, long nanos) {
  private static final long NANOS_PER_SQL_BYTE = 900;

  private static final long BYTES_PER_SHORTEST_TOKEN = 900;

  /** Riak's lexer makes lists of a statement, and copies them. Measured on 1 MB literals. */
  static StatementCost of(RiakVersion version, int sqlBytes) {
    long perSqlByte =
        switch (version) {
          case TS_1_5 -> 160;
          case TS_3_0 -> 360;
        };
    return new StatementCost(perSqlByte * sqlBytes, NANOS_PER_SQL_BYTE * sqlBytes);
  }

  /** For a statement that may not parse, and so may have a token in every byte. */
  public static StatementCost atMost(int sqlBytes) {
    return new StatementCost(BYTES_PER_SHORTEST_TOKEN * sqlBytes, NANOS_PER_SQL_BYTE * sqlBytes);
  }
}
