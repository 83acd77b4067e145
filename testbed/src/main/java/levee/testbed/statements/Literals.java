package levee.testbed.statements;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Locale;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.Value;

/** Spells values and dates in every way that Riak knows, and in some that it does not. */
final class Literals {
  private final Dice dice;

  Literals(Dice dice) {
    this.dice = dice;
  }

  /** A value that planted cells of the type hold, or now and then something else. */
  String of(ColumnType type) {
    if (dice.percent(3)) {
      return odd();
    }
    return type == ColumnType.TIMESTAMP
        ? time(dice.pick(PlantedTable.INSTANTS_MS))
        : spell(dice.pick(PlantedTable.values(type)));
  }

  String spell(Value value) {
    if (value instanceof Value.Bytes bytes) {
      String text = bytes.value().toString(ISO_8859_1);
      return text.contains("\n") || dice.percent(15)
          ? "0x" + HexFormat.of().formatHex(bytes.value().toByteArray())
          : "'" + text.replace("'", "''").replace("\"", "\"\"") + "'";
    }
    if (value instanceof Value.Int integer) {
      return integer(integer.value());
    }
    if (value instanceof Value.Real real) {
      return String.format(Locale.ROOT, dice.pick("%s", "%e", "%.7f", "(%s)"), real.value());
    }
    return ((Value.Bool) value).value() ? dice.pick("true", "TRUE") : dice.pick("false", "False");
  }

  /** The instant, a neighbour, or a period that holds it. */
  String time(long ms) {
    if (dice.percent(55)) {
      return integer(dice.percent(60) ? ms : ms + dice.below(5) - 2);
    }
    ZoneOffset zone = ZoneOffset.of(dice.pick("Z", "Z", "+05:30", "-08:00"));
    String pattern =
        dice.pick("uuuu-MM-dd", "uuuuMMdd", "uuuu-DDD", "uuuuDDD")
            + dice.pick("", " HH", "'T'HH:mm", " HHmm", " HH:mm:ss", "'T'HHmmss", " HH:mm:ss.SSS");
    if (pattern.contains("H") && dice.percent(60)) {
      pattern += dice.pick("XXX", "XX", "X");
    }
    DateTimeFormatter format = DateTimeFormatter.ofPattern(pattern, Locale.ROOT);
    return "'" + format.format(Instant.ofEpochMilli(ms).atOffset(zone)) + "'";
  }

  /** A string put together from the fields of dates, possible or not. */
  String anyDate() {
    String dash = dice.pick("-", "-", "");
    String date =
        dice.percent(5) ? dice.pick("0000", "1969", "9999") : "20" + dice.pick("16", "17");
    date +=
        switch (dice.below(12)) {
          case 0 -> "";
          case 1, 2 -> dash + field(13, "00", "11", "12", "13");
          case 3, 4 -> dash + dice.pick("000", "001", "059", "060", "061", "365", "366", "367");
          case 5 -> dice.percent(20) ? dash + "W11" + dice.pick("", "-2", "2") : "-01-01";
          default -> dash + field(13, "02", "12", "13") + dash + field(29, "00", "29", "30", "31");
        };
    if (dice.percent(date.length() > 7 ? 75 : 10)) {
      date += (dice.percent(97) ? dice.pick(" ", "T") : dice.pick("t", "  ", "")) + anyClock();
    }
    if (dice.percent(5)) {
      String space = dice.pick(" ", "\t", "\n", "\r", "\f", "\013", "\0", "\205", "\240");
      date = dice.percent(50) ? space + date : date + space;
      return "0x" + HexFormat.of().formatHex(date.getBytes(ISO_8859_1));
    }
    return "'" + (dice.percent(2) ? dice.pick("", "T") + anyClock() : date) + "'";
  }

  private String anyClock() {
    String colon = dice.pick(":", ":", "");
    StringBuilder clock = new StringBuilder(field(24, "00", "23", "24", "25"));
    for (int fields = dice.below(3); fields > 0; fields--) {
      clock.append(dice.percent(97) ? colon : ":").append(field(60, "00", "59", "60", "61"));
    }
    if (dice.percent(30)) {
      clock.append(dice.pick(".", ","));
      clock.append(dice.pick("0", "5", "0005", "9995", "9".repeat(20), "" + dice.below(1_000_000)));
    }
    if (dice.percent(40)) {
      clock.append(dice.pick("+", "-")).append(field(13, "00", "00", "15", "16"));
      clock.append(dice.pick("", ":00", "30", ":45", ":60"));
    } else if (dice.percent(30)) {
      clock.append("Z");
    }
    return clock.toString();
  }

  private String field(int bound, String... edges) {
    return dice.percent(35)
        ? dice.pick(edges)
        : String.format(Locale.ROOT, "%02d", dice.below(bound));
  }

  private String integer(long value) {
    if (value % 1000 == 0 && dice.percent(15)) {
      return value % 3_600_000 == 0
          ? value / 3_600_000 + dice.pick("h", " H")
          : value / 1000 + dice.pick("s", " S", "\"s\"");
    }
    String format = dice.percent(85) ? "%d" : dice.pick("(%d)", "%+d", "%020d");
    return String.format(Locale.ROOT, format, value);
  }

  private String odd() {
    return dice.pick(
        ("0|-1|-86400000|-99999999999|- 5|3|2.5|.5|-.5|.5e1|1e3|1E-400|1e400|5e-324|-0.0|1.|1 + 1"
                + "|9223372036854775807|9223372036854775808|-99999999999999999999|'a'|'true'|''|0x"
                + "|0xabc|0xzz|0X61|true|NULL|blob|varchar|/ab/|time|note|max(time)|now()|1ms|2d"
                + "|'2017-W11'|'soon'|'a\nb'")
            .split("\\|", -1));
  }
}
