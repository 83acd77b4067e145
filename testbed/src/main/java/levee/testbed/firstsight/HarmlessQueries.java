package levee.testbed.firstsight;

import java.io.IOException;
import java.io.PrintWriter;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import levee.protocol.wire.Encoding;
import levee.testbed.client.RiakConnection;
import levee.testbed.measure.Attempt;
import levee.testbed.measure.Attempt.Verdict;
import levee.testbed.measure.CappedNode;
import levee.testbed.measure.MemoryWatch;
import levee.testbed.measure.Outcome;
import levee.testbed.process.LeveeProcess;

/** What Levee adds to small queries on series that it has not seen, in time and the node's CPU. */
final class HarmlessQueries {
  private static final String LINE = "%-24s %-9s %9s %10s %9s %7s %7s  %s%n";

  /** Levee goes first in every other round, so that the node's caches favour neither side. */
  private static final int ROUNDS = 4;

  private static final int DIRECT_TRIES = 3;

  /** Lets work that follows a batch's last reply count towards that batch. */
  private static final long AFTER_BATCH_MS = 50;

  /** The queries sent to Levee, or those sent to the node. */
  private final class Side {
    private final InetSocketAddress server;
    private final Encoding encoding;
    private final List<Attempt> attempts = new ArrayList<>();
    private double cpuSeconds;

    Side(InetSocketAddress server, Encoding encoding) {
      this.server = server;
      this.encoding = encoding;
    }

    void send(List<String> batch) throws IOException, InterruptedException {
      double beforeSeconds = node.cpuSeconds();
      try (var connection = new RiakConnection(server)) {
        connection.ping();
        batch.forEach(sql -> attempts.add(Attempt.send(connection, encoding, sql)));
        Thread.sleep(AFTER_BATCH_MS);
      }
      cpuSeconds += node.cpuSeconds() - beforeSeconds;
    }

    double medianMs(List<Integer> indexes) {
      return 1000 * Attempt.medianSeconds(indexes.stream().map(attempts::get).toList());
    }
  }

  private final CappedNode node;
  private final PrintWriter out;
  private final long freeBytes;
  private final WarmUp warmUp;
  private final int seriesCount;

  HarmlessQueries(
      CappedNode node, PrintWriter out, long freeBytes, WarmUp warmUp, int seriesCount) {
    this.node = node;
    this.out = out;
    this.freeBytes = freeBytes;
    this.warmUp = warmUp;
    this.seriesCount = seriesCount;
  }

  boolean run() throws IOException, InterruptedException {
    node.load(warmUp.series());
    node.load(
        HarmlessKind.ALL.stream().flatMap(kind -> kind.series(seriesCount).stream()).toList());
    out.printf(
        LINE,
        "harmless query",
        "encoding",
        "answered",
        "direct ms",
        "Levee ms",
        "time",
        "CPU",
        "first try");
    boolean acceptable = true;
    for (Encoding encoding : List.of(Encoding.TTB, Encoding.PROTOBUF)) {
      try (LeveeProcess levee = node.newLevee(freeBytes)) {
        warmUp.send(levee.address(), encoding);
        for (HarmlessKind kind : HarmlessKind.ALL) {
          acceptable &= compare(kind, encoding, levee).acceptable();
        }
      }
    }
    return acceptable;
  }

  /** A real 3.0 node loses the rows of about one filtered quantum in 160, so it is asked again. */
  private Verdict judge(Attempt guarded, Attempt direct, Encoding encoding, String sql) {
    Verdict verdict = guarded.against(direct);
    for (int tries = 1; verdict == Verdict.WRONG && tries < DIRECT_TRIES; tries++) {
      verdict = guarded.against(Attempt.send(node.address(), encoding, sql));
    }
    return verdict;
  }

  private Outcome compare(HarmlessKind kind, Encoding encoding, LeveeProcess levee)
      throws IOException, InterruptedException {
    List<String> queries = kind.series(seriesCount).stream().map(kind::sql).toList();
    var guarded = new Side(levee.address(), encoding);
    var direct = new Side(node.address(), encoding);
    MemoryWatch memory = node.watchMemory();
    int rounds = Math.min(ROUNDS, queries.size());
    for (int round = 0; round < rounds; round++) {
      List<String> batch =
          queries.subList(round * queries.size() / rounds, (round + 1) * queries.size() / rounds);
      for (Side side : round % 2 == 0 ? List.of(guarded, direct) : List.of(direct, guarded)) {
        side.send(batch);
      }
    }
    List<Verdict> verdicts =
        IntStream.range(0, queries.size())
            .mapToObj(
                i ->
                    judge(
                        guarded.attempts.get(i), direct.attempts.get(i), encoding, queries.get(i)))
            .toList();
    List<Integer> answered =
        IntStream.range(0, queries.size())
            .filter(i -> verdicts.get(i) == Verdict.ANSWERED)
            .boxed()
            .toList();
    var outcome = Outcome.of(guarded.attempts, verdicts, memory.passedCap());
    out.printf(
        LINE,
        kind.name(),
        encoding == Encoding.TTB ? "TTB" : "protobuf",
        100 * answered.size() / queries.size() + "%",
        "%.1f".formatted(direct.medianMs(answered)),
        "%.1f".formatted(guarded.medianMs(answered)),
        "%.2fx".formatted(guarded.medianMs(answered) / direct.medianMs(answered)),
        "%.2fx".formatted(guarded.cpuSeconds / direct.cpuSeconds),
        outcome.text());
    return outcome;
  }
}
