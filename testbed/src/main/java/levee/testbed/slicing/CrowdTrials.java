package levee.testbed.slicing;

import static levee.testbed.slicing.Report.MB;
import static levee.testbed.slicing.Report.figure;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import levee.testbed.measure.MemoryWatch;
import levee.testbed.process.LeveeProcess;
import levee.testbed.slicing.Client.Try;

/** Many clients that ask for large results at the same time. None resends a query. */
final class CrowdTrials {
  private static final int IDENTICAL_CLIENTS = 20;
  private static final int IDENTICAL_ROWS = 19_000;

  /** More than Levee's price for one such query, and less than for two. */
  private static final long ROOM_FOR_ONE_BYTES = 100 * MB;

  private static final int CROWD_CLIENTS = 30;
  private static final int CROWD_MOST_ROWS = 60_000;
  private static final long CROWD_FREE_BYTES = 600 * MB;

  private record TimedRun(Run run, long startNanos) {}

  private final TrialNode node;
  private final Report report;

  CrowdTrials(TrialNode node, Report report) {
    this.node = node;
    this.report = report;
  }

  void identical() throws IOException, InterruptedException {
    Query query = node.load(TrialData.DAILY).rows(0, IDENTICAL_ROWS);
    report.heading(
        "identical: 20 clients send one protobuf query of 19,000 rows", node, ROOM_FOR_ONE_BYTES);
    Run guarded;
    try (LeveeProcess levee = node.newLevee(ROOM_FOR_ONE_BYTES)) {
      guarded = askAtOnce(levee.address(), query);
    }
    report.levee("Levee", guarded, ROOM_FOR_ONE_BYTES);
    Run direct = askAtOnce(node.direct(), query);
    report.direct("direct", direct);
    report.line(
        "Levee / direct",
        guarded.allAnswered()
            ? "time to the last answer "
                + figure(guarded.slowestSeconds() / direct.slowestSeconds())
            : "no ratio, since Levee did not answer all");
    report.equality(guarded, direct);
    report.target(Target.identical(guarded, direct));
  }

  private Run askAtOnce(InetSocketAddress server, Query query)
      throws IOException, InterruptedException {
    try (var clients = new Clients(server, IDENTICAL_CLIENTS)) {
      MemoryWatch memory = node.watchMemory();
      return Run.of(clients.together(client -> List.of(client.ask(query))), memory);
    }
  }

  /** In protobuf, the direct crowd would take a real node more than 6 GB. */
  void crowd(Duration length) throws IOException, InterruptedException {
    Queries queries = node.load(TrialData.DENSE);
    report.heading(
        ("crowd: for %d s, 30 clients ask in protobuf for 1 to 60,000 rows, never the same range;"
                + " direct is in TTB")
            .formatted(length.toSeconds()),
        node,
        CROWD_FREE_BYTES);
    TimedRun guarded;
    try (LeveeProcess levee = node.newLevee(CROWD_FREE_BYTES)) {
      guarded = askFor(length, levee.address(), queries, query -> query);
    }
    report.levee("Levee", guarded.run(), CROWD_FREE_BYTES);
    printInTime(guarded, length);
    Queries sameDraws = new Queries(TrialData.DENSE);
    TimedRun direct = askFor(length, node.direct(), sameDraws, Query::countedInTtb);
    report.direct("direct", direct.run());
    printInTime(direct, length);
    report.target(
        Target.crowd(guarded.run(), guarded.startNanos(), CROWD_FREE_BYTES),
        length.equals(Target.CROWD_LENGTH));
  }

  private TimedRun askFor(
      Duration length, InetSocketAddress server, Queries queries, UnaryOperator<Query> form)
      throws IOException, InterruptedException {
    try (var clients = new Clients(server, CROWD_CLIENTS)) {
      MemoryWatch memory = node.watchMemory();
      long startNanos = System.nanoTime();
      List<Try> tries =
          clients.together(
              client ->
                  client.askUntil(
                      startNanos + length.toNanos(),
                      () -> form.apply(queries.drawDistinct(CROWD_MOST_ROWS))));
      return new TimedRun(Run.of(tries, memory), startNanos);
    }
  }

  private void printInTime(TimedRun timed, Duration length) {
    var rows =
        timed
            .run()
            .answeredBetween(timed.startNanos(), timed.startNanos() + length.toNanos())
            .stream()
            .mapToInt(Try::rows)
            .summaryStatistics();
    report.line(
        "  in time",
        "%d answered, with %,d rows in all and at most %,d in one"
            .formatted(rows.getCount(), rows.getSum(), Math.max(0, rows.getMax())));
  }
}
