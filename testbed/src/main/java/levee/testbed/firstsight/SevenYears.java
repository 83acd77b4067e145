package levee.testbed.firstsight;

import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import levee.protocol.schema.TimeRange;
import levee.protocol.wire.Encoding;
import levee.testbed.measure.Attempt;
import levee.testbed.measure.CappedNode;
import levee.testbed.measure.GeneratedSeries;
import levee.testbed.measure.GeneratedTable;
import levee.testbed.measure.MemoryWatch;
import levee.testbed.measure.Outcome;
import levee.testbed.process.LeveeProcess;

/** Asks in protobuf for far more than fits, and then at once for the range that Levee suggests. */
final class SevenYears {
  private static final String LINE = "%-24s %8s %8s %8s  %s%n";
  private static final long FREE_BYTES = 100_000_000;
  private static final Pattern SUGGESTION = Pattern.compile("would fit: .*?\\((\\d+) to (\\d+)\\)");
  private static final GeneratedSeries SERIES =
      new GeneratedSeries(
          new GeneratedTable("firstsight_years", 7, GeneratedTable.Layout.RIVER),
          "gauge",
          Duration.ofHours(1),
          7 * 365 * 24);

  private final CappedNode node;
  private final PrintWriter out;
  private boolean acceptable = true;

  SevenYears(CappedNode node, PrintWriter out) {
    this.node = node;
    this.out = out;
  }

  boolean run() throws IOException, InterruptedException {
    node.load(List.of(SERIES));
    out.printf(LINE, "with 100 MB free", "rows", "rise MB", "seconds", "first try");
    try (LeveeProcess levee = node.newLevee(FREE_BYTES)) {
      MemoryWatch memory = node.watchMemory();
      Attempt whole = measure("seven years", SERIES.span(), levee, memory);
      Optional<TimeRange> suggested = suggestedRange(whole.problem());
      if (suggested.isPresent()) {
        measure("the suggested range", suggested.get(), levee, memory);
      } else {
        out.println("No range was suggested.");
      }
    }
    return acceptable;
  }

  static Optional<TimeRange> suggestedRange(String refusal) {
    Matcher range = SUGGESTION.matcher(refusal);
    return range.find()
        ? Optional.of(new TimeRange(Long.parseLong(range.group(1)), Long.parseLong(range.group(2))))
        : Optional.empty();
  }

  private Attempt measure(String title, TimeRange range, LeveeProcess levee, MemoryWatch memory)
      throws IOException {
    Attempt attempt = Attempt.send(levee.address(), Encoding.PROTOBUF, SERIES.select("*", range));
    var rows = SERIES.rows(range);
    var outcome =
        Outcome.of(List.of(attempt), List.of(attempt.against(() -> rows)), memory.passedCap());
    acceptable &= outcome.acceptable();
    out.printf(
        LINE,
        title,
        "%,d".formatted(rows.size()),
        memory.riseMb(),
        "%.2f".formatted(attempt.seconds()),
        outcome.text());
    return attempt;
  }
}
