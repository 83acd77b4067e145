package levee.proxy.plan;

import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import levee.protocol.schema.TimeRange;

/** Figures as people read them. */
public final class Formats {
  private static final String[] UNITS = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};

  private Formats() {}

  /** In decimal units, to two or three digits. */
  public static String bytes(long bytes) {
    double value = (double) bytes;
    int unit = 0;
    for (; Math.abs(value) >= 999.5; value /= 1000) {
      unit++;
    }
    return String.format(
        Locale.ROOT, unit > 0 && value < 9.95 ? "%.1f %s" : "%.0f %s", value, UNITS[unit]);
  }

  public static String count(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  /** Whole seconds, rounded up; milliseconds below one. */
  public static String duration(Duration duration) {
    long ms = duration.toMillis();
    return ms < 1000 ? ms + " ms" : (ms + 999) / 1000 + " s";
  }

  /** Both ends in UTC, as Riak's SQL accepts them. */
  public static String range(TimeRange range) {
    return Instant.ofEpochMilli(range.fromMs()) + " to " + Instant.ofEpochMilli(range.toMs());
  }
}
