package levee.proxy.execute;

import java.nio.file.Path;
import java.time.Duration;
import levee.proxy.config.Section;

/**
 * The {@code spool} section.
 *
 * @param dir where large replies wait to be sent; by default the system's temporary directory
 * @param quotaBytes ({@code quota}) the disk that all of them may take together
 * @param maxResultBytes ({@code max_result}) the largest reply that Levee assembles
 * @param sendTimeout how long a client may take to read one before it is disconnected
 */
public record SpoolSettings(Path dir, long quotaBytes, long maxResultBytes, Duration sendTimeout) {
  /** Clients read a frame's length as a signed 32-bit number. */
  private static final long MAX_RESULT_BYTES = 2_000_000_000;

  public static SpoolSettings from(Section section) {
    long maxResultBytes = section.size("max_result", 256_000_000);
    section.require("max_result", maxResultBytes <= MAX_RESULT_BYTES, "must be at most 2GB");
    long quotaBytes = section.size("quota", 2_000_000_000);
    section.require("quota", quotaBytes >= maxResultBytes, "must be at least max_result");
    return new SpoolSettings(
        section.optionalPath("dir").orElseGet(() -> Path.of(System.getProperty("java.io.tmpdir"))),
        quotaBytes,
        maxResultBytes,
        section.positiveDuration("send_timeout", Duration.ofMinutes(5)));
  }
}
