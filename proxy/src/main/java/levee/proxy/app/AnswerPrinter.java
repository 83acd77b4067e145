package levee.proxy.app;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import levee.proxy.plan.Formats;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/**
 * Prints an answer of the admin API, as a picocli mixin. Answers hold clients' statements, so no
 * character that a terminal would obey is printed.
 */
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class AnswerPrinter {
  private static final String NOTHING = "-";
  private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}]");

  /** A column of a table. Figures are set to the right. */
  record Column(String title, boolean figure, Function<JsonNode, String> cell) {
    static Column text(String title, String field) {
      return of(title, false, field, JsonNode::asText);
    }

    static Column count(String title, String field) {
      return of(title, true, field, value -> Formats.count(value.asLong()));
    }

    static Column bytes(String title, String field) {
      return of(title, true, field, value -> Formats.bytes(value.asLong()));
    }

    static Column seconds(String title, String fieldInMs) {
      return of(
          title, true, fieldInMs, ms -> String.format(Locale.ROOT, "%,.3f s", ms.asDouble() / 1e3));
    }

    static Column percent(String title, String field) {
      return of(title, true, field, share -> (int) (share.asDouble() * 100) + "%");
    }

    private static Column of(
        String title, boolean figure, String field, Function<JsonNode, String> format) {
      return new Column(
          title, figure, row -> row.hasNonNull(field) ? format.apply(row.get(field)) : NOTHING);
    }
  }

  @Spec(Spec.Target.MIXEE)
  private CommandSpec command;

  @Option(names = "--json", description = "Print the API's answer as it is.")
  private boolean json;

  void sentence(JsonNode answer, String sentence) {
    print(answer, List.of(sentence));
  }

  /** A line for each field that is neither null nor empty. */
  void fields(JsonNode answer) {
    print(
        answer,
        answer.properties().stream()
            .filter(field -> !field.getValue().isNull())
            .filter(field -> field.getValue().isValueNode() || !field.getValue().isEmpty())
            .map(field -> line(field.getKey(), field.getValue()))
            .toList());
  }

  /** Fields are shown by the unit in their name, so a newer server's additions appear too. */
  private static String line(String name, JsonNode value) {
    String text = value.isValueNode() ? value.asText() : value.toString();
    if (value.isNumber() && name.endsWith("bytes")) {
      text += " (" + Formats.bytes(value.asLong()) + ")";
    } else if (value.isNumber() && name.matches(".*(from|to|at)_ms")) {
      text += " (" + Instant.ofEpochMilli(value.asLong()) + ")";
    }
    return "%-16s %s".formatted(name, text);
  }

  void table(JsonNode list, List<Column> columns, String ifEmpty) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(columns.stream().map(Column::title).toList());
    list.forEach(item -> rows.add(columns.stream().map(each -> each.cell().apply(item)).toList()));
    List<String> formats = new ArrayList<>();
    for (Column column : columns) {
      int index = formats.size();
      int width = rows.stream().mapToInt(row -> row.get(index).length()).max().orElseThrow();
      formats.add((column.figure() ? "%" : "%-") + width + "s");
    }
    String format = String.join("  ", formats);
    print(
        list,
        list.isEmpty()
            ? List.of(ifEmpty)
            : rows.stream().map(row -> format.formatted(row.toArray()).stripTrailing()).toList());
  }

  private void print(JsonNode answer, List<String> lines) {
    PrintWriter out = command.commandLine().getOut();
    if (json) {
      out.println(UNPRINTABLE.matcher(answer.toString()).replaceAll(AnswerPrinter::escaped));
    } else {
      for (String line : lines) {
        out.println(UNPRINTABLE.matcher(line.replaceAll("\\R|\\t", " ")).replaceAll("?"));
      }
    }
  }

  private static String escaped(MatchResult found) {
    return found.group().chars().mapToObj("\\\\u%04x"::formatted).collect(Collectors.joining());
  }
}
