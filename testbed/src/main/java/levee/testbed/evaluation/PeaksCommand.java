package levee.testbed.evaluation;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import levee.model.cost.Workload;
import levee.testbed.process.TestNode;
import levee.testbed.rivers.CsvReadings;
import levee.testbed.rivers.Readings;
import levee.testbed.standin.NodeOptions;
import levee.testbed.standin.StandInSettings;
import levee.testbed.standin.StandInSettings.Limits;
import org.apache.commons.csv.CSVFormat;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code levee testbed peaks}. */
@Command(
    name = "peaks",
    description = "Measure peaks on a Riak TS 3.0 node, in the form in which Levee ships them.")
public final class PeaksCommand implements Callable<Integer> {
  private static final String HEADER =
      "table,kind,protobuf,buffered,rows_matched,rows_per_quantum,quanta,table_columns,row_bytes,"
          + "rows_returned,columns_returned,returned_row_bytes,peak_bytes,millis,restarted\n";

  private static final List<Integer> CSV_QUANTUM_DAYS = List.of(7, 90);

  @SuppressWarnings("NullAway.Init") // Set by picocli.
  @Spec
  CommandSpec spec;

  @Mixin NodeOptions nodeOptions = new NodeOptions();
  @Mixin BenchOptions benchOptions = new BenchOptions();

  @Option(
      names = "--tables",
      split = ",",
      paramLabel = "TABLE",
      description = "Generated tables: ${COMPLETION-CANDIDATES}. Default: all.")
  List<PeakTable> generated = List.of(PeakTable.values());

  @Option(
      names = "--csv",
      paramLabel = "FILE",
      description = "Readings for two more tables, with quanta of 7 and 90 days.")
  @Nullable Path csv;

  @Option(names = "--queries", description = "For each table (${DEFAULT-VALUE}).")
  int queries = 38;

  @Option(
      names = "--restart-every",
      paramLabel = "N",
      description = "Every Nth query is the first after a restart. Default: none is.")
  int restartEvery;

  @Option(names = "--seed", description = "Of the queries (${DEFAULT-VALUE}).")
  long seed = 1;

  @Option(names = "--out", paramLabel = "DIR", description = "For the results (${DEFAULT-VALUE}).")
  Path out = Path.of("peaks");

  private record Source(String name, int quantumDays, Readings readings) {}

  PeaksCommand() {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (queries < 0 || restartEvery < 0) {
      throw new IllegalArgumentException("--queries and --restart-every cannot be negative");
    }
    PrintWriter console = spec.commandLine().getOut();
    Files.createDirectories(out);
    var text = new StringBuilder(HEADER);
    try (TestNode node = nodeOptions.open(new StandInSettings(Limits.RAISED, 0, seed))) {
      String prefix = node.simulated() ? "simulated-" : "";
      Bench bench = benchOptions.open(node, false, out.resolve(prefix + "journal.csv"));
      int sent = 0;
      for (Source source : sources()) {
        Table table = Table.of("peaks_" + source.name(), source.quantumDays(), source.readings());
        console.printf("%s: %,d rows, %d queries%n", table.name(), table.rows(), queries);
        bench.loadIfAbsent(table, source.readings());
        for (Query query : new PeakQueries(table, seed).draw(queries)) {
          boolean restarted = restartEvery > 0 && ++sent % restartEvery == 0;
          try {
            text.append(line(source.name(), bench.measure(query, restarted), restarted));
          } catch (IOException e) {
            if (!query.workload().buffered()) {
              throw e;
            }
            // A sort can crash the query buffer, which then hangs a later query.
            console.printf("Left out %s: %s%n", query.sql(), e.getMessage());
            node.restart();
          }
        }
      }
      console.println("Wrote " + Files.writeString(out.resolve(prefix + "peaks.csv"), text));
    }
    return 0;
  }

  private List<Source> sources() throws IOException {
    var sources = new ArrayList<Source>();
    for (PeakTable table : generated) {
      sources.add(new Source(table.name().toLowerCase(Locale.ROOT), 1, table.readings()));
    }
    if (csv != null) {
      Readings readings = new CsvReadings(csv);
      CSV_QUANTUM_DAYS.forEach(
          days -> sources.add(new Source("rivers_" + days + "d", days, readings)));
    }
    return sources;
  }

  /** Other load on the machine lengthens the elapsed time, but not the node's CPU time. */
  private static String line(String table, Measured measured, boolean restarted) {
    Workload workload = measured.query().workload();
    return CSVFormat.DEFAULT.format(
            table,
            workload.kind(),
            workload.protobuf(),
            workload.buffered(),
            workload.rowsMatched(),
            workload.rowsPerQuantum(),
            workload.quanta(),
            workload.tableColumns(),
            Math.round(workload.rowBytes()),
            workload.rowsReturned(),
            workload.columnsReturned(),
            Math.round(workload.returnedRowBytes()),
            measured.peakBytes(),
            Math.min(measured.elapsed().toMillis(), measured.cpu().toMillis()),
            restarted)
        + "\n";
  }
}
