package levee.protocol.sql;

import static levee.protocol.sql.DateText.ABSENT;

import com.google.protobuf.ByteString;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import java.time.ZoneOffset;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.Value;
import levee.protocol.sql.Condition.Operator;
import org.jspecify.annotations.Nullable;

/** Turns date strings into the milliseconds that Riak makes of them, its mistakes included. */
final class DateStrings {
  private static final long MINUTE_S = 60;
  private static final long HOUR_S = 3_600;
  private static final long DAY_S = 86_400;
  private static final long MAX_ZONE_S = 15 * HOUR_S;
  private static final long YEAR_ZERO_S = LocalDate.of(0, 1, 1).toEpochDay() * DAY_S;

  private DateStrings() {}

  /** The condition with each string that is compared with a timestamp column made an integer. */
  static Condition resolve(
      RiakVersion version, Condition condition, TableSchema schema, ZoneOffset zone)
      throws SqlException {
    return Conditions.any(condition, leaf -> date(leaf, schema) != null)
        ? Conditions.map(condition, leaf -> resolveLeaf(version, leaf, schema, zone))
        : condition;
  }

  private static Condition resolveLeaf(
      RiakVersion version, Condition leaf, TableSchema schema, ZoneOffset zone)
      throws SqlException {
    ByteString date = date(leaf, schema);
    if (date == null || !(leaf instanceof Condition.Comparison c)) {
      return leaf;
    }
    boolean last = c.operator() == Operator.GREATER || c.operator() == Operator.LESS_OR_EQUAL;
    long ms = toMs(version, date, last, zone, SqlException.SYNTAX);
    return new Condition.Comparison(c.column(), c.operator(), new Value.Int(ms));
  }

  private static @Nullable ByteString date(Condition leaf, TableSchema schema) {
    if (leaf instanceof Condition.Comparison c && c.value() instanceof Value.Bytes text) {
      Column column = schema.column(c.column());
      return column != null && column.type() == ColumnType.TIMESTAMP ? text.value() : null;
    }
    return null;
  }

  static boolean usesDefaultZone(RiakVersion version, Condition condition) {
    return Conditions.any(
        condition,
        leaf -> leaf instanceof Condition.Comparison c && usesDefaultZone(version, c.value()));
  }

  static boolean usesDefaultZone(RiakVersion version, Value value) {
    if (!(value instanceof Value.Bytes bytes) || bytes.value().size() < "2017073T09".length()) {
      return false;
    }
    DateText text = new DateText(version, bytes.value());
    boolean dated = text.form == DateText.Form.CALENDAR || text.form == DateText.Form.ORDINAL;
    return dated && text.hour != ABSENT && !text.zoned;
  }

  /**
   * A string without seconds or a fraction names a period.
   *
   * @param last whether to give a period's last millisecond, rather than its first
   * @param code Riak's code for a bad date in this kind of statement
   */
  static long toMs(
      RiakVersion version, ByteString string, boolean last, ZoneOffset defaultZone, int code)
      throws SqlException {
    DateText text = new DateText(version, string);
    return switch (text.form) {
      case CALENDAR, ORDINAL ->
          text.hour == ABSENT ? day(text, last, code) : dateTime(text, last, defaultZone, code);
      case WEEK -> throw SqlException.crashing(code, "Riak TS does not support week dates");
      case TIME_ALONE ->
          // For a period's end, Riak subtracts a millisecond from the name of this error.
          throw last
              ? SqlException.crashing(code, "missing_date")
              : SqlException.rejected(code, "missing_date");
      case UNREADABLE -> throw invalid(code);
    };
  }

  /** A date with no time is in UTC, whatever the cluster's zone. */
  private static long day(DateText text, boolean last, int code) throws SqlException {
    if (!exists(text)) {
      throw invalid(code);
    }
    LocalDate first = firstDay(text);
    if (!last) {
      return first.toEpochDay() * DAY_S * 1000;
    }
    LocalDate next;
    if (text.day != ABSENT) {
      next = first.plusDays(1);
    } else if (text.month == ABSENT) {
      next = first.plusYears(1);
    } else {
      // Riak carries a year on reaching month 12, so what follows November is next year's December.
      next = first.plusMonths(text.month == 11 ? 13 : 1);
    }
    return next.toEpochDay() * DAY_S * 1000 - 1;
  }

  private static long dateTime(DateText text, boolean last, ZoneOffset defaultZone, int code)
      throws SqlException {
    int minute = text.minute;
    int second = text.second;
    double fraction = Math.max(0, text.fraction);
    if (text.fraction != ABSENT && minute == ABSENT) {
      minute = (int) (60 * fraction);
      fraction = 60 * fraction - minute;
    }
    if (text.fraction != ABSENT && second == ABSENT) {
      second = (int) (60 * fraction);
      fraction = 60 * fraction - second;
    }
    long clockS = text.hour * HOUR_S + Math.max(0, minute) * MINUTE_S + Math.max(0, second);

    // Riak carries hour 24 or second 60 before it checks anything. The latter carries every field,
    // so 99:99:60 passes; and a carry into the date crashes on an impossible one.
    boolean carriesAll = text.hour != 24 && second == 60;
    boolean carriesDay = text.hour == 24 || (carriesAll && clockS >= DAY_S);
    if (!exists(text)) {
      throw carriesDay ? crashes(code) : invalid(code);
    }
    if (!carriesAll && (text.hour > 24 || minute >= 60 || second > 60)) {
      throw invalid(code);
    }

    long periodS = !last || second != ABSENT ? 0 : minute == ABSENT ? HOUR_S : MINUTE_S;
    long zoneS = text.zoned ? zoneSeconds(text, code) : defaultZone.getTotalSeconds();
    long epochS = firstDay(text).toEpochDay() * DAY_S + clockS + periodS - zoneS;
    if (epochS < YEAR_ZERO_S) {
      throw crashes(code);
    }
    return epochS * 1000 + (long) (fraction * 1000 + 0.5) - (periodS > 0 ? 1 : 0);
  }

  /** Riak takes the sign from the hours, so it reads +00:30 as -00:30. */
  private static long zoneSeconds(DateText text, int code) throws SqlException {
    long seconds = text.zoneHours * HOUR_S + text.zoneMinutes * MINUTE_S;
    if (seconds > MAX_ZONE_S || text.zoneMinutes >= 60) {
      throw invalid(code);
    }
    return text.zoneIsEast && text.zoneHours > 0 ? seconds : -seconds;
  }

  private static boolean exists(DateText text) {
    if (text.month == 0 || text.month > 12 || text.day == 0) {
      return false;
    }
    boolean leap = Year.isLeap(text.year);
    return text.day
        <= (text.month == ABSENT ? (leap ? 366 : 365) : Month.of(text.month).length(leap));
  }

  private static LocalDate firstDay(DateText text) {
    return LocalDate.of(text.year, Math.max(1, text.month), 1)
        .plusDays(text.day == ABSENT ? 0 : text.day - 1);
  }

  private static SqlException invalid(int code) {
    return SqlException.rejected(code, "<<\"Invalid date/time string\">>");
  }

  private static SqlException crashes(int code) {
    return SqlException.crashing(code, "Invalid date/time string");
  }
}
