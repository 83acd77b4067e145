package levee.testbed.statements;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.stream.Collectors;
import java.util.stream.Stream;
import levee.protocol.schema.ColumnType;

/** Makes the pieces of SQL that Riak TS 3.0 added, right and wrong, with a character for a byte. */
final class Sql30 {
  private final Dice dice;
  private final Literals literals;

  Sql30(Dice dice, Literals literals) {
    this.dice = dice;
    this.literals = literals;
  }

  String in(String column, ColumnType type) {
    String values =
        Stream.generate(() -> literals.of(type))
            .limit(dice.percent(3) ? 0 : 1 + dice.below(4))
            .collect(Collectors.joining(", "));
    String format =
        dice.percent(90)
            ? dice.pick("%s IN (%s)", "%s in(%s)", "(%s IN (%s))")
            : dice.pick("%s NOT IN (%s)", "(%s) IN (%s)", "%s IN (%s), ('a')", "%s IN %s");
    return format.formatted(column, values);
  }

  /** Arithmetic that comes to the instant, or near it. Two calls of now() give the same time. */
  String time(long ms) {
    return switch (dice.below(12)) {
      case 0 -> ms + dice.pick("ms", " MS");
      case 1 -> (ms - 3_600_000) + dice.pick(" + 1h", "+60m", " + 2 * 30m", " - -1h");
      case 2 -> (ms + 86_400_000) + dice.pick(" - 1d", " - 12h - 12h", " - (2d - 1d)", " -1d");
      case 3 -> (ms * 3 + dice.below(3)) + dice.pick(" / 3", " / 3.0", " / (1 + 2)");
      case 4 -> ms + dice.pick(" + ", " - ") + dice.pick("0.4", "0.5", "1.5", "1ms", "1 / 2");
      case 5 -> ms / 1000 + dice.pick(" * 1s", " * 1e3", "*1000");
      case 6 -> "now() - NOW() + " + ms;
      case 7 -> ms + dice.pick(" + now() * 0", " + 1 / now()", " + now(1)", " - MAX(1)");
      case 8 -> "99999999999999999999 + " + ms + " - 99999999999999999999";
      case 9 -> ms + dice.pick(" / 0", " / 0.0", " * 1e308", " + - 1", " + at", " + -(1 + 1)");
      default -> ms + " + 0";
    };
  }

  String number() {
    return dice.percent(85)
        ? dice.pick("1 + 0.5", "3 / 2", "3 / 2.0", "3 + 4", "1 - 4", "3e5 * 100s", "0 * -1.0")
        : dice.pick("1 / 0", "1e308 * 10", "now()", "time(1, 1)", "-(1) * 2", "1.5 + (seq)");
  }

  String statistic(String column) {
    if (dice.percent(5)) {
      return dice.pick(
              "MEDIAN(%s) + 1", "-MODE(%s)", "MAX(MODE(%s))", "MEDIAN(%s, 0.5)", "MODE(%s + 1)")
          .formatted(column);
    }
    if (dice.percent(45)) {
      return dice.pick("MEDIAN", "median", "MODE") + "(" + column + ")";
    }
    String fraction =
        dice.percent(70)
            ? dice.pick("0.0", "0.25", ".5", "0.99", "1.0", "9e-1")
            : dice.pick(
                "1|1.5|-0.1|-0.0|- 0.0|1 / 2|1 / 4.0|0.5 * (1 / 2)|1.0 / 0|1 - 0.1 - 0.1|'a'|0.1, 2"
                    .split("\\|", -1));
    return dice.pick("PERCENTILE_DISC", "Percentile_Cont") + "(" + column + ", " + fraction + ")";
  }

  String groupByTime(String column) {
    return dice.percent(92)
        ? dice.pick("time(", "TIME (") + column + ", " + width() + ")"
        : dice.pick("time(1h, %s)", "time(%s)", "time((%s), (1h))", "now(%s)", "(%s)", "%s, *")
            .formatted(column);
  }

  /** An entry of a select list that calls time() or now(). */
  String timeEntry(String column, String number) {
    String bucket = "time(" + column + ", " + width() + ")";
    return switch (dice.below(10)) {
      case 0 -> dice.pick("now()", "NOW()", "-now()", "now(1)", "now() + 1", "MAX(now())");
      case 1 ->
          dice.pick("COUNT(%s)", "MIN(%s)", "-%s", "%s + 1", "time(%s, 1d)").formatted(bucket);
      case 2 -> "time(" + column + ", " + number + ")";
      case 3 -> dice.pick("time(now(), 1d)", "time(1, 1)", "time(MAX(" + column + "), 1h)");
      default -> bucket;
    };
  }

  private String width() {
    return dice.percent(80)
        ? dice.pick("1h", "1d", "10m", "1", "7ms", "1s")
        : dice.pick("0", "-1h", "2 * 1h", "1 - 1", "1 / 0", "1.5", "99999999999999999999", "- 5");
  }

  /** The same literal, with an accent apart from its letter. */
  String respelt(String literal) {
    return literal.replace(bytes("\u00fc"), bytes("u\u0308"));
  }

  /** Text that normalisation changes, in some scripts for which Erlang departs from Unicode. */
  String unicode() {
    String text =
        dice.pick(
            "de\u0301bit",
            "a\u0302\u0323",
            "\u212b\u212a",
            "\u1112\u1161\u11ab",
            "\u304b\u3099",
            "\u0b95\u0bca",
            "\u0995\u09cb",
            "e\u200d\u0301",
            "\u0958");
    return "'" + bytes(text) + "'";
  }

  /** Only of a property that Riak does not know, which changes nothing. */
  String alterTable() {
    return "ALTER TABLE levee_sql_scratchpad "
        + dice.pick(
            "WITH ()", "with (note = 'a', size = 1.5);", "WITH (note = a)", "ADD COLUMN a DOUBLE");
  }

  private static String bytes(String text) {
    return new String(text.getBytes(UTF_8), ISO_8859_1);
  }
}
