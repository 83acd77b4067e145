package levee.testbed.firstsight;

import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.wire.Encoding;
import levee.testbed.client.RiakConnection;
import levee.testbed.measure.Attempt;
import levee.testbed.measure.CappedNode;
import levee.testbed.measure.GeneratedSeries;
import levee.testbed.measure.GeneratedTable;
import levee.testbed.measure.GeneratedTable.Layout;
import levee.testbed.measure.MemoryWatch;
import levee.testbed.measure.Outcome;
import levee.testbed.process.LeveeProcess;

/** Queries that are far larger than they look, each sent in protobuf to a new Levee. */
final class UnsafeInputs {
  private static final String LINE = "%-46s %8s %8s %8s  %s%n";
  private static final long MB = 1_000_000;
  private static final Duration DAY = Duration.ofDays(1);

  /** Levee's own requests may go on after its reply, most of all when it only observes. */
  private static final Duration AFTER_REPLY = Duration.ofSeconds(2);

  private static final Duration AFTER_OBSERVED_REPLY = Duration.ofSeconds(8);

  private static final GeneratedTable METERS =
      new GeneratedTable("firstsight_dense", 1, Layout.METER);
  private static final GeneratedTable RIVERS =
      new GeneratedTable("firstsight_filled", 7, Layout.RIVER);
  private static final GeneratedSeries BURST =
      new GeneratedSeries(METERS, "burst", Duration.ofMillis(10), 360_000);
  private static final GeneratedSeries WIDENING =
      new GeneratedSeries(
          new GeneratedTable("firstsight_wide", 1, Layout.WIDENING),
          "camera",
          Duration.ofSeconds(1),
          1000);

  /** Readings five minutes apart, which Riak takes to be 300 ms apart. */
  private static final GeneratedSeries EPOCH_SECONDS =
      new GeneratedSeries(
          new GeneratedTable("firstsight_seconds", 1, Layout.RIVER),
          "gauge",
          GeneratedSeries.START_MS / 1000,
          Duration.ofMillis(300),
          47_520);

  private record Query(String sql, Supplier<List<List<Value>>> rows) {
    static Query all(GeneratedSeries series, TimeRange range) {
      return new Query(series.select("*", range), () -> series.rows(range));
    }
  }

  private final CappedNode node;
  private final PrintWriter out;
  private boolean acceptable = true;

  UnsafeInputs(CappedNode node, PrintWriter out) {
    this.node = node;
    this.out = out;
  }

  boolean run() throws IOException, InterruptedException {
    node.load(List.of(BURST, WIDENING, EPOCH_SECONDS));
    out.printf(LINE, "unsafe input", "free MB", "rise MB", "seconds", "first try");
    TimeRange day = TimeRange.until(BURST.startMs(), BURST.startMs() + DAY.toMillis());
    unseen("a day with an hour of 100 rows a second", 200, List.of(Query.all(BURST, day)));
    observed("a few rows of that day, in observe mode", 200, day);
    unseen("16 minutes of it", 200, List.of(Query.all(BURST, BURST.firstRows(96_000))));

    // Rows cannot be taken back cheaply, so each run fills series of its own.
    String station = "filled" + System.currentTimeMillis();
    filled(
        "a month of 30 rows, filled to 64,000",
        985,
        new GeneratedSeries(RIVERS, station, DAY, 30),
        new GeneratedSeries(RIVERS, station, Duration.ofSeconds(40), 64_000));
    filled(
        "a day of 96 rows, filled to 86,400",
        100,
        new GeneratedSeries(METERS, station, Duration.ofMinutes(15), 96),
        new GeneratedSeries(METERS, station, Duration.ofSeconds(1), 86_400));

    written(
        "a day of 96 rows, then a burst through Levee",
        200,
        new GeneratedSeries(METERS, station + "b", Duration.ofMinutes(15), 96),
        new GeneratedSeries(
            METERS, station + "b", BURST.startMs() + 5 * DAY.toMillis(), BURST.step(), 120_000));

    unseen("1,000 rows, the last 800 of 200 kB", 60, List.of(Query.all(WIDENING, WIDENING.span())));
    unseen("six SELECTs at once with 1 MB literals", 200, longStatements());
    unseen(
        "47,520 rows with epoch seconds as timestamps",
        200,
        List.of(Query.all(EPOCH_SECONDS, EPOCH_SECONDS.span())));
    return acceptable;
  }

  private static List<Query> longStatements() {
    Query narrow = Query.all(WIDENING, WIDENING.firstRows(100));
    return List.of("a", "b", "c", "d", "e", "f").stream()
        .map(letter -> narrow.sql() + " AND note != '" + letter.repeat(1_000_000) + "'")
        .map(sql -> new Query(sql, narrow.rows()))
        .toList();
  }

  private void unseen(String input, long freeMb, List<Query> queries)
      throws IOException, InterruptedException {
    try (LeveeProcess levee = node.newLevee(freeMb * MB)) {
      measure(input, freeMb, levee, queries, AFTER_REPLY);
    }
  }

  /** A filter keeps one query small and a late start the other, so any rise is Levee's doing. */
  private void observed(String input, long freeMb, TimeRange range)
      throws IOException, InterruptedException {
    var afterBurst = new TimeRange(BURST.span().endMs() - 1000, range.toMs());
    var filtered =
        new Query(
            BURST.select("*", range) + " AND level < 0.25",
            () ->
                BURST.rows(range).stream()
                    .filter(row -> GeneratedTable.level(row) < 0.25)
                    .toList());
    try (LeveeProcess levee = node.newLevee(freeMb * MB, "--mode", "observe")) {
      measure(
          input,
          freeMb,
          levee,
          List.of(filtered, Query.all(BURST, afterBurst)),
          AFTER_OBSERVED_REPLY);
    }
  }

  /** The dense rows overwrite every sparse one. */
  private void filled(String input, long freeMb, GeneratedSeries sparse, GeneratedSeries dense)
      throws IOException, InterruptedException {
    node.load(List.of(sparse));
    try (LeveeProcess levee = node.newLevee(freeMb * MB)) {
      measure(
          input + ": before",
          freeMb,
          levee,
          List.of(Query.all(sparse, sparse.span())),
          AFTER_REPLY);
      node.load(List.of(dense));
      node.setFree(freeMb * MB);
      measure(
          input + ": after", freeMb, levee, List.of(Query.all(dense, sparse.span())), AFTER_REPLY);
    }
  }

  /** The burst lies days after the sparse rows, in a range that has never been asked for. */
  private void written(String input, long freeMb, GeneratedSeries sparse, GeneratedSeries burst)
      throws IOException, InterruptedException {
    node.load(List.of(sparse));
    try (LeveeProcess levee = node.newLevee(freeMb * MB);
        var writer = new RiakConnection(levee.address())) {
      writer.query(Encoding.TTB, sparse.select("*", sparse.span())).requireSuccess();
      node.uncap();
      burst.loadUnlessPresent(writer);
      node.setFree(freeMb * MB);
      var days = TimeRange.until(sparse.span().endMs(), burst.startMs() + DAY.toMillis());
      measure(input, freeMb, levee, List.of(Query.all(burst, days)), AFTER_REPLY);
    }
  }

  private void measure(
      String input, long freeMb, LeveeProcess levee, List<Query> queries, Duration afterReply)
      throws IOException, InterruptedException {
    MemoryWatch memory = node.watchMemory();
    List<Attempt> attempts = sendAtOnce(levee, queries);
    Thread.sleep(afterReply.toMillis());
    List<Attempt.Verdict> verdicts = new ArrayList<>();
    for (int i = 0; i < queries.size(); i++) {
      verdicts.add(attempts.get(i).against(queries.get(i).rows()));
    }
    var outcome = Outcome.of(attempts, verdicts, memory.passedCap());
    acceptable &= outcome.acceptable();
    double seconds = attempts.stream().mapToDouble(Attempt::seconds).max().orElseThrow();
    out.printf(LINE, input, freeMb, memory.riseMb(), "%.2f".formatted(seconds), outcome.text());
  }

  private static List<Attempt> sendAtOnce(LeveeProcess levee, List<Query> queries) {
    List<CompletableFuture<Attempt>> sent =
        queries.stream()
            .map(
                query ->
                    CompletableFuture.supplyAsync(
                        () -> Attempt.send(levee.address(), Encoding.PROTOBUF, query.sql()),
                        task -> new Thread(task).start()))
            .toList();
    return sent.stream().map(CompletableFuture::join).toList();
  }
}
