package levee.proxy.plan;

import java.time.Duration;
import levee.proxy.config.Section;

/**
 * The {@code slicing} section.
 *
 * @param sliceBytes ({@code slice_size}) the most node memory that one slice is planned to take
 * @param rest the pause after each slice, as a multiple of the time that the slice took
 * @param deadline how long a sliced query may take, counting and waiting included
 * @param maxQueries how many sliced queries may run at once
 * @param mergeBytes ({@code merge_memory}) the heap for one query's groups or sorted rows
 */
public record SliceSettings(
    long sliceBytes, double rest, Duration deadline, int maxQueries, long mergeBytes) {

  public static SliceSettings from(Section section) {
    long sliceBytes = section.size("slice_size", 64_000_000);
    section.require("slice_size", sliceBytes >= 1_000_000, "must be at least 1MB");
    double rest = section.number("rest", 0.25);
    section.require("rest", rest >= 0 && rest <= 100, "must be from 0 to 100");
    return new SliceSettings(
        sliceBytes,
        rest,
        section.positiveDuration("deadline", Duration.ofMinutes(10)),
        section.integer("max_queries", 4, 1, 1024),
        section.size("merge_memory", 32_000_000));
  }
}
