package levee.testbed.slicing;

import static levee.testbed.slicing.Report.MB;
import static levee.testbed.slicing.Report.figure;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import levee.protocol.wire.Encoding;
import levee.testbed.client.Reply;
import levee.testbed.client.RiakConnection;
import levee.testbed.measure.MemoryWatch;
import levee.testbed.process.LeveeProcess;
import levee.testbed.slicing.Client.Try;
import org.jspecify.annotations.Nullable;

/**
 * One query at a time, on a rested node. Levee goes first, so that it gains nothing from the caches
 * and heaps that a direct query leaves behind.
 */
final class SingleQueryTrials {
  private static final List<String> SLICE = List.of("--oversized", "slice");
  private static final int GROUPED_ROWS = 20_000;
  private static final int PROTOBUF_ROWS = 60_000;

  /** These take a real node about 1 GB in TTB. */
  private static final int MOST_DIRECT_ROWS = 500_000;

  /** The first query, and that together with its repeats. */
  private record Runs(Run first, Run all) {}

  private final TrialNode node;
  private final Report report;
  private final int repeats;

  SingleQueryTrials(TrialNode node, Report report, int repeats) {
    this.node = node;
    this.report = report;
    this.repeats = repeats;
  }

  void sparse(@Nullable String userSql) throws IOException, InterruptedException {
    Query query;
    Query inTtb;
    if (userSql == null) {
      Queries queries = node.load(TrialData.SPARSE);
      query = queries.all();
      inTtb = queries.firstRowsInTtb(query.rows());
    } else {
      query = answeredByNode(userSql);
      inTtb = query.countedInTtb();
    }
    String title =
        "sparse: %,d rows%s, sliced into protobuf; direct is in TTB"
            .formatted(query.rows(), userSql == null ? " over 365 quanta" : "");
    Runs levee = throughLevee(title, query, 150 * MB, SLICE, Map.of());
    Runs direct = compare(levee, inTtb);
    report.target(Target.sparse(levee.first(), direct.first()), userSql == null);
  }

  void groups() throws IOException, InterruptedException {
    Query query = node.load(TrialData.DENSE).groupedByQuality(GROUPED_ROWS);
    String title = "groups: a GROUP BY over 20,000 rows in 4 groups, sliced";
    Runs levee = throughLevee(title, query, 20 * MB, SLICE, Map.of());
    report.target(Target.groups(levee.all(), compare(levee, query).all()));
  }

  void year(int rows) throws IOException, InterruptedException {
    Queries queries = node.load(TrialData.year(rows));
    int directRows = Math.min(rows, MOST_DIRECT_ROWS);
    String title =
        "year: %,d rows in protobuf, sliced by a Levee with a heap of 256 MB; direct is %,d in TTB"
            .formatted(rows, directRows);
    Runs levee =
        throughLevee(title, queries.all(), 1000 * MB, SLICE, Map.of("JAVA_OPTS", "-Xmx256m"));
    Runs direct = direct(queries.firstRowsInTtb(directRows));
    double rowCost = levee.first().medianSeconds() / rows;
    report.line(
        "Levee / direct",
        "time a row " + figure(rowCost / (direct.first().medianSeconds() / directRows)));
    if (directRows == rows) {
      report.equality(levee.all(), direct.all());
    }
    report.target(Target.year(levee.first()), rows == TrialData.YEAR_ROWS);
  }

  void protobuf(@Nullable String userSql) throws IOException, InterruptedException {
    Query query =
        userSql == null
            ? node.load(TrialData.DENSE).rows(0, PROTOBUF_ROWS)
            : answeredByNode(userSql);
    String title = "protobuf: %,d rows, with memory to spare".formatted(query.rows());
    Runs levee = throughLevee(title, query, 6000 * MB, List.of(), Map.of());
    report.target(Target.protobuf(levee.first(), compare(levee, query).first()), userSql == null);
  }

  /** Only the node knows the right answer to a user's query. */
  private Query answeredByNode(String sql) throws IOException, InterruptedException {
    try (var connection = new RiakConnection(node.direct())) {
      Reply whole = connection.query(Encoding.PROTOBUF, sql);
      whole.requireSuccess();
      return new Query(Encoding.PROTOBUF, sql, Math.toIntExact(whole.rows()), whole::equals);
    }
  }

  private Runs throughLevee(
      String title,
      Query query,
      long freeBytes,
      List<String> flags,
      Map<String, String> environment)
      throws IOException, InterruptedException {
    report.heading(title, node, freeBytes);
    try (LeveeProcess levee = node.newLevee(freeBytes, flags, environment)) {
      return measure(
          levee.address(), query, (label, run) -> report.levee("Levee, " + label, run, freeBytes));
    }
  }

  private Runs direct(Query query) throws IOException, InterruptedException {
    return measure(node.direct(), query, (label, run) -> report.direct("direct, " + label, run));
  }

  private Runs compare(Runs levee, Query directQuery) throws IOException, InterruptedException {
    Runs direct = direct(directQuery);
    double time = levee.first().medianSeconds() / direct.first().medianSeconds();
    double rise = (double) levee.first().riseMb() / (double) direct.first().riseMb();
    report.line(
        "Levee / direct",
        "first: time %s, rise %s; median time %s"
            .formatted(
                figure(time),
                figure(Double.isFinite(time) ? rise : Double.NaN),
                figure(levee.all().medianSeconds() / direct.all().medianSeconds())));
    report.equality(levee.all(), direct.all());
    return direct;
  }

  /** Repeats follow at once, so they meet whatever the earlier ones left charged or resident. */
  private Runs measure(InetSocketAddress server, Query query, BiConsumer<String, Run> printer)
      throws IOException, InterruptedException {
    MemoryWatch memory = node.watchMemory();
    List<Try> tries = new ArrayList<>(List.of(ask(server, query)));
    Run first = Run.of(tries, memory);
    printer.accept("first", first);
    if (repeats == 0 || !tries.get(0).verdict().acceptable()) {
      return new Runs(first, first);
    }
    while (tries.size() <= repeats) {
      tries.add(ask(server, query));
    }
    Run all = Run.of(tries, memory);
    printer.accept("all " + tries.size(), all);
    return new Runs(first, all);
  }

  private static Try ask(InetSocketAddress server, Query query)
      throws IOException, InterruptedException {
    try (var client = new Client(server)) {
      return client.askWithRetries(query);
    }
  }
}
