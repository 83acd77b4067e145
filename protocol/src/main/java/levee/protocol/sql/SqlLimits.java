package levee.protocol.sql;

/**
 * Bounds on the time and stack that reading one statement may take.
 *
 * @param maxBytes the length of any statement but an INSERT, which is never refused for it
 * @param maxNesting the parentheses open at once, and likewise the operators of one expression
 * @param maxTerms operators, AND and OR included, plus the entries of column lists
 */
public record SqlLimits(int maxBytes, int maxNesting, int maxTerms) {
  /** With {@link #MOST_TERMS}, the most that is safe on a thread with the usual stack of 1 MB. */
  public static final int MOST_NESTING = 400;

  public static final int MOST_TERMS = 3000;

  public static final SqlLimits DEFAULT = new SqlLimits(1 << 20, 256, 2000);

  public SqlLimits {
    requireWithin("length", maxBytes, Integer.MAX_VALUE);
    requireWithin("nesting", maxNesting, MOST_NESTING);
    requireWithin("terms", maxTerms, MOST_TERMS);
  }

  private static void requireWithin(String name, int limit, int most) {
    if (limit < 1 || limit > most) {
      throw new IllegalArgumentException(
          "the limit on SQL " + name + " must be from 1 to " + most + ", not " + limit);
    }
  }
}
