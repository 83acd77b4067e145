package levee.testbed.firstsight;

import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import levee.protocol.wire.Encoding;
import levee.testbed.measure.Attempt;
import levee.testbed.measure.CappedNode;
import levee.testbed.measure.GeneratedSeries;
import levee.testbed.measure.GeneratedTable;
import levee.testbed.measure.MemoryWatch;
import levee.testbed.measure.Outcome;
import levee.testbed.process.LeveeProcess;

/** Times LIMIT and ORDER BY through Levee, beside a direct read of their whole range. */
final class LimitQueries {
  private static final String LINE = "%-24s %14s %9s %7s %8s  %s%n";
  private static final GeneratedSeries SIX_MONTHS =
      new GeneratedSeries(
          new GeneratedTable("firstsight_limit", 7, GeneratedTable.Layout.RIVER),
          "gauge",
          Duration.ofMinutes(5),
          181 * 288);
  private static final List<GeneratedSeries> SERIES =
      IntStream.range(0, 3).mapToObj(SIX_MONTHS::numbered).toList();

  private final CappedNode node;
  private final PrintWriter out;
  private final long freeBytes;
  private final WarmUp warmUp;

  LimitQueries(CappedNode node, PrintWriter out, long freeBytes, WarmUp warmUp) {
    this.node = node;
    this.out = out;
    this.freeBytes = freeBytes;
    this.warmUp = warmUp;
  }

  boolean run() throws IOException, InterruptedException {
    node.load(warmUp.series());
    node.load(SERIES);
    double directSeconds = readDirectly();
    out.printf(LINE, "of six months", "whole range ms", "Levee ms", "time", "rise MB", "first try");
    boolean acceptable = true;
    for (LimitQuery query : LimitQuery.values()) {
      try (LeveeProcess levee = node.newLevee(freeBytes)) {
        warmUp.send(levee.address(), Encoding.TTB);
        acceptable &= measure(query, levee, directSeconds).acceptable();
      }
    }
    return acceptable;
  }

  private double readDirectly() throws IOException {
    List<Attempt> attempts = new ArrayList<>();
    for (GeneratedSeries series : SERIES) {
      Attempt attempt =
          Attempt.send(node.address(), Encoding.TTB, series.select("*", series.span()));
      if (!attempt.answered()) {
        throw new IOException("six months cannot be read directly: " + attempt.problem());
      }
      attempts.add(attempt);
    }
    return Attempt.medianSeconds(attempts);
  }

  private Outcome measure(LimitQuery query, LeveeProcess levee, double directSeconds)
      throws IOException {
    MemoryWatch memory = node.watchMemory();
    List<Attempt> attempts = new ArrayList<>();
    List<Attempt.Verdict> verdicts = new ArrayList<>();
    for (GeneratedSeries series : SERIES) {
      Attempt attempt = Attempt.send(levee.address(), Encoding.TTB, query.sql(series));
      attempts.add(attempt);
      verdicts.add(attempt.against(() -> query.answer(series)));
    }
    var outcome = Outcome.of(attempts, verdicts, memory.passedCap());
    double seconds = Attempt.medianSeconds(attempts.stream().filter(Attempt::answered).toList());
    out.printf(
        LINE,
        query.title(),
        "%.0f".formatted(1000 * directSeconds),
        "%.0f".formatted(1000 * seconds),
        "%.2fx".formatted(seconds / directSeconds),
        memory.riseMb(),
        outcome.text());
    return outcome;
  }
}
