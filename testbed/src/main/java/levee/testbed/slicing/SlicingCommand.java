package levee.testbed.slicing;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.Callable;
import levee.testbed.client.Reply;
import levee.testbed.client.RiakConnection;
import levee.testbed.process.TestNode;
import levee.testbed.standin.NodeOptions;
import levee.testbed.standin.StandInSettings;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code levee testbed slicing}. It fails if a reply is wrong or the node runs out of memory. */
@Command(name = "slicing", description = "Measure large queries, direct and through Levee.")
public final class SlicingCommand implements Callable<Integer> {
  private static final long QUERY_ROWS = 60_000;

  enum Trial {
    TRANSCODED,
    SLICED,
    YEAR
  }

  @Option(
      names = "--trials",
      split = ",",
      description =
          "transcoded (memory to spare), sliced (150 MB free), year (1 GB free; loads the rows"
              + " first). Default: the first two.")
  Set<Trial> trials = EnumSet.of(Trial.TRANSCODED, Trial.SLICED);

  @Option(
      names = "--query",
      paramLabel = "SQL",
      description = "For the first two. Default: 60,000 generated rows.")
  @Nullable String query;

  @Option(names = "--year-rows", description = "The rows of the year (${DEFAULT-VALUE}).")
  long yearRows = 11_900_000;

  @Option(
      names = "--fresh",
      description = "Restart the node before each query; a real one needs --restart.")
  boolean fresh;

  @Mixin NodeOptions nodeOptions = new NodeOptions();

  SlicingCommand() {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (yearRows < 1) {
      throw new IllegalArgumentException("--year-rows must be at least 1");
    }
    try (TestNode node =
        nodeOptions.open(new StandInSettings(StandInSettings.Limits.RAISED, 1, 1))) {
      load(node);
      Trials run =
          new Trials(node, fresh, new PrintWriter(System.out, true, Charset.defaultCharset()));
      if (trials.contains(Trial.TRANSCODED) || trials.contains(Trial.SLICED)) {
        compareWithDirect(run, query == null ? EvenTable.select(0, QUERY_ROWS) : query);
      }
      if (trials.contains(Trial.YEAR)) {
        run.throughLevee(
            "a year, 1 GB free",
            1_000_000_000,
            false,
            EvenTable.select(0, yearRows),
            reply -> EvenTable.isAnswer(reply, yearRows));
      }
      return run.allRight() ? 0 : 1;
    }
  }

  private void load(TestNode node) throws IOException {
    long rows =
        Math.max(query == null ? QUERY_ROWS : 0, trials.contains(Trial.YEAR) ? yearRows : 0);
    if (rows > 0) {
      try (RiakConnection connection = new RiakConnection(node.address())) {
        EvenTable.load(connection, rows);
      }
    }
  }

  private void compareWithDirect(Trials run, String sql) throws IOException, InterruptedException {
    Reply direct = run.direct(sql);
    direct.requireSuccess();
    if (trials.contains(Trial.TRANSCODED)) {
      run.throughLevee("transcoded", Trials.AMPLE_BYTES, true, sql, direct::equals);
    }
    if (trials.contains(Trial.SLICED)) {
      run.throughLevee("sliced, 150 MB free", 150_000_000, false, sql, direct::equals);
    }
  }
}
