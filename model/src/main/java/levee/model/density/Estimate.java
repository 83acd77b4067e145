package levee.model.density;

/**
 * The rows of one series in one range, as far as counts show them.
 *
 * @param recorded by the counts that touch the range, stale ones too, prorated at its ends
 * @param rows the same, and gaps at the density of the nearest count, if that is near enough
 * @param perQuantum the part of {@code rows} that is in the fullest quantum
 * @param atLeast what fresh counts show to be there
 * @param atMost all the rows of each count that touches the range, and every write since. It says
 *     nothing unless the range is {@code counted}
 * @param blindMs how much of the range is in gaps that no count is near
 * @param counted whether fresh counts cover all of the range
 * @param tracked whether each of those is {@linkplain Span#tracked tracked} too
 */
public record Estimate(
    long recorded,
    long rows,
    long perQuantum,
    long atLeast,
    long atMost,
    long blindMs,
    boolean counted,
    boolean tracked) {}
