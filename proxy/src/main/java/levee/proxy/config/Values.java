package levee.proxy.config;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Values as people write them. Each method throws an {@link IllegalArgumentException} that says how
 * to write the value instead.
 */
public final class Values {
  private static final String NUMBER = "(?:\\d[\\d_]*(?:\\.\\d*)?|\\.\\d+)(?:e[+-]?\\d{1,2})?";
  private static final Pattern SIZE =
      Pattern.compile("(" + NUMBER + ") ?(?:([kmgt])(i)?)?(?:b|bytes?)?");
  private static final Pattern DURATION_PART = Pattern.compile("(" + NUMBER + ") ?([a-zµμ]+) ?");

  /** Arithmetic on a number takes time that grows with the square of its length. */
  private static final int MAX_NUMBER_LENGTH = 100;

  private Values() {}

  /** Bytes. {@code kB}, {@code MB}, {@code GB} are powers of 1000; {@code KiB}, ... of 1024. */
  public static long size(String text) {
    Matcher size = SIZE.matcher(tidyNumber(text));
    if (!size.matches()) {
      throw new IllegalArgumentException("write a size, such as 300MB or 1.5GiB");
    }
    int power = size.group(2) == null ? 0 : "kmgt".indexOf(size.group(2)) + 1;
    BigDecimal amount = decimal(size.group(1));
    if (power == 0 && !isWhole(amount)) {
      throw new IllegalArgumentException("add a unit, such as MB or GiB");
    }
    BigDecimal base = BigDecimal.valueOf(size.group(3) == null ? 1000 : 1024);
    return toLong(amount.multiply(base.pow(power)));
  }

  /** One or more amounts with units, as in {@code 500ms}, {@code 2 s} or {@code 1m30s}. */
  public static Duration duration(String text) {
    String tidy = tidyNumber(text);
    if (tidy.matches(NUMBER)) {
      if (decimal(tidy).signum() == 0) {
        return Duration.ZERO;
      }
      throw new IllegalArgumentException("add a unit: %ss or %<sms?".formatted(tidy));
    }
    BigDecimal nanos = BigDecimal.ZERO;
    Matcher part = DURATION_PART.matcher(tidy);
    do {
      if (!part.lookingAt()) {
        throw new IllegalArgumentException("write a duration, such as 500ms, 2s or 1m30s");
      }
      BigDecimal unitNanos = BigDecimal.valueOf(unit(part.group(2)).toNanos());
      nanos = nanos.add(decimal(part.group(1)).multiply(unitNanos));
      part.region(part.end(), tidy.length());
    } while (part.regionStart() < tidy.length());
    return Duration.ofNanos(toLong(nanos));
  }

  private static Duration unit(String name) {
    return switch (name) {
      case "ns" -> Duration.ofNanos(1);
      case "us", "µs", "μs" -> Duration.ofNanos(1000);
      case "ms", "msec", "millis", "millisecond", "milliseconds" -> Duration.ofMillis(1);
      case "s", "sec", "secs", "second", "seconds" -> Duration.ofSeconds(1);
      case "m", "min", "mins", "minute", "minutes" -> Duration.ofMinutes(1);
      case "h", "hr", "hrs", "hour", "hours" -> Duration.ofHours(1);
      case "d", "day", "days" -> Duration.ofDays(1);
      case "w", "week", "weeks" -> Duration.ofDays(7);
      default -> throw new IllegalArgumentException("the units are ms, s, m, h, d and w");
    };
  }

  static long wholeNumber(String text) {
    String tidy = tidyNumber(text);
    if (!tidy.matches("[+-]?" + NUMBER) || !isWhole(decimal(tidy))) {
      throw new IllegalArgumentException("write a whole number");
    }
    return toLong(decimal(tidy));
  }

  /** A finite number; {@code 90%} is 0.9. */
  static double number(String text) {
    String tidy = tidyNumber(text);
    String digits = tidy.replaceFirst(" ?%$", "");
    if (!digits.matches("[+-]?" + NUMBER)) {
      throw new IllegalArgumentException("write a number, such as 0.9");
    }
    return decimal(digits).movePointLeft(digits.equals(tidy) ? 0 : 2).doubleValue();
  }

  static double share(String text) {
    double value = number(text);
    if (value <= 0 || value > 1) {
      throw new IllegalArgumentException("it must be above 0 and at most 1, such as 0.9 or 90%");
    }
    return value;
  }

  static Path path(String text) {
    if (text.isEmpty()) {
      throw new IllegalArgumentException("write a path");
    }
    // A shell expands ~ in a flag, but nothing does in a file.
    return text.startsWith("~/")
        ? Path.of(System.getProperty("user.home"), text.substring(2))
        : Path.of(text);
  }

  public static Path readableFile(String text) {
    Path file = path(text);
    if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
      throw new IllegalArgumentException("cannot read the file " + InvalidSetting.shown(text));
    }
    return file;
  }

  static boolean onOff(String text) {
    return switch (tidy(text)) {
      case "on", "true", "yes", "y", "1", "enabled" -> true;
      case "off", "false", "no", "n", "0", "disabled" -> false;
      default -> throw new IllegalArgumentException("write on or off");
    };
  }

  /** The enum's constant of that name, in any case, with {@code -} for {@code _}. */
  static <E> E choice(String text, Class<E> type) {
    List<E> constants = Arrays.asList(type.getEnumConstants());
    List<String> names = constants.stream().map(c -> tidy(((Enum<?>) c).name())).toList();
    int index = names.indexOf(tidy(text).replace('-', '_'));
    if (index < 0) {
      throw new IllegalArgumentException("write one of " + String.join(", ", names));
    }
    return constants.get(index);
  }

  private static String tidy(String text) {
    return text.replaceAll("[\\h\\v]+", " ").strip().toLowerCase(Locale.ROOT);
  }

  private static String tidyNumber(String text) {
    if (text.length() > MAX_NUMBER_LENGTH) {
      throw new IllegalArgumentException("it is too long");
    }
    if (text.matches(".*\\d,\\d.*")) {
      throw new IllegalArgumentException(
          "a comma is ambiguous; write 1.5 for a fraction and 1500 for thousands");
    }
    return tidy(text);
  }

  private static BigDecimal decimal(String digits) {
    return new BigDecimal(digits.replace("_", ""));
  }

  private static boolean isWhole(BigDecimal amount) {
    return amount.stripTrailingZeros().scale() <= 0;
  }

  private static long toLong(BigDecimal amount) {
    if (amount.abs().compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) > 0) {
      throw new IllegalArgumentException("it is too large");
    }
    return amount.setScale(0, RoundingMode.HALF_UP).longValueExact();
  }
}
