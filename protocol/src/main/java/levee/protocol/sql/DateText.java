package levee.protocol.sql;

import com.google.protobuf.ByteString;
import levee.protocol.schema.RiakVersion;

/**
 * The fields of an ISO 8601 string, as far as Riak's date library knows the standard. They are only
 * matched, not checked: a month may be 99.
 */
final class DateText {
  static final int ABSENT = -1;

  private static final int VERTICAL_TAB = 0x0b;

  enum Form {
    CALENDAR,
    ORDINAL,
    WEEK,
    TIME_ALONE,
    UNREADABLE
  }

  final Form form;
  int year = ABSENT;
  int month = ABSENT;

  /** Of the month or, in an ordinal date, of the year. */
  int day = ABSENT;

  int hour = ABSENT;
  int minute = ABSENT;
  int second = ABSENT;

  /** Of the last of hour, minute and second that is present. */
  double fraction = ABSENT;

  boolean zoned;
  boolean zoneIsEast;
  int zoneHours;
  int zoneMinutes;

  private final ByteString text;
  private int at;
  private int end;

  DateText(RiakVersion version, ByteString text) {
    this.text = text;
    end = text.size();
    while (end > 0 && isSpace(version, text.byteAt(end - 1))) {
      end--;
    }
    while (at < end && isSpace(version, text.byteAt(at))) {
      at++;
    }
    int start = at;
    Form dated = date();
    if (dated != Form.UNREADABLE && (at == end || timeAfterDate())) {
      form = dated;
    } else {
      at = start;
      skip('T');
      form = time() ? Form.TIME_ALONE : Form.UNREADABLE;
    }
  }

  private Form date() {
    year = number(4);
    if (year == ABSENT) {
      return Form.UNREADABLE;
    }
    boolean dashed = skip('-');
    if (skip('W')) {
      boolean hasWeek = number(2) != ABSENT;
      day = separated(dashed, '-', 1);
      return hasWeek ? Form.WEEK : Form.UNREADABLE;
    }
    if (digitsAhead() == 3) {
      day = number(3);
      return Form.ORDINAL;
    }
    month = number(2);
    if (month == ABSENT) {
      return dashed ? Form.UNREADABLE : Form.CALENDAR;
    }
    day = separated(dashed, '-', 2);
    return Form.CALENDAR;
  }

  private boolean timeAfterDate() {
    return day != ABSENT && (skip(' ') || skip('T')) && time();
  }

  /** Whether the rest of the text is a time of day, with or without a zone. */
  private boolean time() {
    hour = number(2);
    if (hour == ABSENT) {
      return false;
    }
    boolean colons = peek() == ':';
    minute = separated(colons, ':', 2);
    second = minute == ABSENT ? ABSENT : separated(colons, ':', 2);
    if (skip('.') || skip(',')) {
      int digits = digitsAhead();
      if (digits == 0) {
        return false;
      }
      fraction = Double.parseDouble("0." + text.substring(at, at + digits).toStringUtf8());
      at += digits;
    }
    zoneIsEast = skip('+');
    if (zoneIsEast || skip('-')) {
      zoned = true;
      zoneHours = number(2);
      zoneMinutes = Math.max(0, separated(peek() == ':', ':', 2));
    } else {
      zoned = skip('Z');
    }
    return at == end && zoneHours != ABSENT;
  }

  /** Takes the separator, if one is wanted, and a number: both or neither. */
  private int separated(boolean wanted, char separator, int digits) {
    int start = at;
    int number = wanted && !skip(separator) ? ABSENT : number(digits);
    if (number == ABSENT) {
      at = start;
    }
    return number;
  }

  private int number(int digits) {
    int number = 0;
    for (int i = at; i < at + digits; i++) {
      if (!isDigit(i)) {
        return ABSENT;
      }
      number = number * 10 + (text.byteAt(i) - '0');
    }
    at += digits;
    return number;
  }

  private int digitsAhead() {
    int i = at;
    while (isDigit(i)) {
      i++;
    }
    return i - at;
  }

  private boolean isDigit(int index) {
    return index < end && text.byteAt(index) >= '0' && text.byteAt(index) <= '9';
  }

  private boolean skip(char expected) {
    boolean found = peek() == expected;
    at += found ? 1 : 0;
    return found;
  }

  private int peek() {
    return at < end ? text.byteAt(at) : ABSENT;
  }

  private static boolean isSpace(RiakVersion version, byte b) {
    return b == VERTICAL_TAB ? version != RiakVersion.TS_1_5 : b == ' ' || (b >= '\t' && b <= '\r');
  }
}
