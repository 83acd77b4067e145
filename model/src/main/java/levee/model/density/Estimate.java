package levee.model.density;

/**
 * The rows of one series in one window.
 *
 * @param rows the best estimate
 * @param atLeast what counts show to be there
 * @param likely {@code atLeast}, with each gap between two counts filled at the lower of their
 *     densities, and the recent edge at the last one: sound only once counts are spread over the
 *     window
 * @param atMost with the highest plausible density where nothing is known, and all of a span's rows
 *     where the window takes part of one that is not known to be even
 * @param perQuantum the rows of the fullest quantum, reckoned as {@code atMost} is
 * @param likelyPerQuantum the same, reckoned as {@code rows} is
 * @param unknownMs how much of the window needs a count; the recent edge is extrapolated instead
 */
public record Estimate(
    long rows,
    long atLeast,
    long likely,
    long atMost,
    long perQuantum,
    long likelyPerQuantum,
    long unknownMs) {

  /** By how much {@code atMost} may overstate a window that needs no count. */
  public long doubt() {
    return atMost - likely;
  }
}
