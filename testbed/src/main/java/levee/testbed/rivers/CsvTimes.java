package levee.testbed.rivers;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.regex.Pattern;

/** Reads a time cell: Unix milliseconds, or ISO 8601, which is in UTC unless it has an offset. */
final class CsvTimes {
  /** Fewer digits could as well be seconds, and an exponent means a spreadsheet has rounded it. */
  private static final Pattern MILLISECONDS = Pattern.compile("\\+?\\d{11,14}(\\.0*)?");

  private static final DateTimeFormatter ISO =
      new DateTimeFormatterBuilder()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .optionalStart()
          .appendLiteral('T')
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .appendPattern("[XXX][XX][X]")
          .optionalEnd()
          .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
          .parseDefaulting(ChronoField.OFFSET_SECONDS, 0)
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  private CsvTimes() {}

  static long parseMs(CsvFile.Line line, int index) {
    String cell = line.cell(index);
    if (MILLISECONDS.matcher(cell).matches()) {
      return new BigDecimal(cell).longValueExact();
    }
    long timeMs;
    try {
      timeMs = OffsetDateTime.parse(cell.replace(' ', 'T'), ISO).toInstant().toEpochMilli();
    } catch (DateTimeException e) {
      throw line.error(
          "'" + cell + "' is not a time: write Unix milliseconds, or as in 2017-03-14 09:30:00");
    }
    if (timeMs <= 0) {
      throw line.error("Riak stores no time before 1970, such as '" + cell + "'");
    }
    return timeMs;
  }
}
