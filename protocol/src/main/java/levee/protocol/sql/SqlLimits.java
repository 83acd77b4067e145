package levee.protocol.sql;

/**
 * Bounds on the time and stack that reading one statement may take.
 *
 * @param maxBytes the length of any statement but an INSERT, which is never refused for it
 * @param maxNesting how many parentheses may be open at once
 * @param maxTerms operators, AND and OR included, plus the entries of column lists
 */
public record SqlLimits(int maxBytes, int maxNesting, int maxTerms) {
  public static final SqlLimits DEFAULT = new SqlLimits(1 << 20, 256, 2000);

  public SqlLimits {
    if (maxBytes < 1 || maxNesting < 1 || maxTerms < 1) {
      throw new IllegalArgumentException("SQL limits must be positive");
    }
  }
}
