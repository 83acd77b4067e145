package levee.testbed.demo;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.RiakError;
import levee.testbed.client.Reply;
import levee.testbed.demo.Lane.Ending;
import levee.testbed.process.Addresses;
import levee.testbed.process.LeveeProcess;
import levee.testbed.process.PrometheusProcess;
import levee.testbed.rivers.GeneratedReadings;
import levee.testbed.rivers.Loader;
import levee.testbed.rivers.Readings;
import levee.testbed.rivers.Station;
import levee.testbed.standin.StandIn;
import levee.testbed.standin.StandInSettings;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code levee demo}. Levee runs as an operator would run it, with no settings but its flags. */
@Command(
    name = "demo",
    description = "Run the same queries on a simulated node with and without Levee.")
public final class DemoCommand implements Callable<Integer> {
  private static final long SEED = 1;
  private static final int STATIONS = 8;
  private static final long ROWS = 600_000;
  private static final int QUANTUM_DAYS = 7;
  private static final long HEADROOM_MB = 400;
  private static final double WORK_SCALE = 0.25;
  private static final String LINE = "%-36s %-10s %-16s %s%n";

  @Option(
      names = "--serve",
      description =
          "Then keep Levee running, with a query a second, so that you can open its console.")
  private boolean serve;

  DemoCommand() {}

  /** Fails if the guarded node crashes, or if an answer through Levee differs from the node's. */
  @Override
  public Integer call() throws IOException, InterruptedException {
    System.out.printf(
        "The Riak TS node here is SIMULATED: its memory follows peaks measured on a real one, and it%n"
            + "dies when it needs more than the %d MB that are free. Levee is the real program.%n%n",
        HEADROOM_MB);
    Readings readings = new GeneratedReadings(SEED, STATIONS, ROWS);
    var settings = new StandInSettings(StandInSettings.Limits.RAISED, WORK_SCALE, SEED);
    try (var bare = new StandIn(settings);
        var guarded = new StandIn(settings)) {
      for (StandIn node : List.of(bare, guarded)) {
        Loader.load(node.address(), DemoQuery.TABLE, QUANTUM_DAYS, readings);
        node.setHeadroom(HEADROOM_MB * 1_000_000);
      }
      Station busy = readings.stations().get(0);
      Station quiet = readings.stations().get(STATIONS - 2);
      System.out.printf(
          "Two such nodes hold the same generated readings: %,d of %s, %,d of %s.%n",
          busy.rows(), busy.name(), quiet.rows(), quiet.name());
      try (PrometheusProcess prometheus = startPrometheus(guarded);
          LeveeProcess levee = startLevee(guarded, prometheus)) {
        List<DemoQuery> workload = DemoQuery.workload(busy, quiet);
        Lane with = new Lane(guarded, levee.address());
        int status = compare(workload, new Lane(bare, bare.address()), with);
        return serve ? keepAsking(workload, with, levee) : status;
      }
    }
  }

  private static @Nullable PrometheusProcess startPrometheus(StandIn node)
      throws IOException, InterruptedException {
    if (!PrometheusProcess.installed()) {
      System.out.printf(
          "No prometheus is on the PATH, so Levee gets --budget %dMB.%n", HEADROOM_MB);
      return null;
    }
    System.out.println("Levee reads its node's free memory from a real Prometheus.");
    return PrometheusProcess.scrape(Duration.ofSeconds(1), node.metricsAddress());
  }

  private static LeveeProcess startLevee(StandIn node, @Nullable PrometheusProcess prometheus)
      throws IOException, InterruptedException {
    return prometheus == null
        ? LeveeProcess.serve(node.address(), "--budget", HEADROOM_MB + "MB")
        : LeveeProcess.serve(node.address(), "--prometheus", prometheus.url());
  }

  private static int compare(List<DemoQuery> workload, Lane without, Lane with)
      throws IOException, InterruptedException {
    System.out.printf("%n" + LINE, "query", "encoding", "without Levee", "with Levee");
    RiakError lastRefusal = null;
    int compared = 0;
    int identical = 0;
    for (DemoQuery query : workload) {
      Lane.Outcome direct = without.ask(query);
      Lane.Outcome relayed = with.ask(query);
      String encoding = query.encoding() == Encoding.TTB ? "TTB" : "protobuf";
      System.out.printf(LINE, query.title(), encoding, direct.text(), relayed.text());
      Reply reply = relayed.reply();
      if (reply != null && reply.refused()) {
        lastRefusal = reply.error();
      } else if (direct.ending() == Ending.ANSWERED && relayed.ending() == Ending.ANSWERED) {
        compared++;
        identical += Objects.equals(direct.reply(), reply) ? 1 : 0;
      }
    }
    System.out.println();
    total("crashes", Ending.CRASHED, without, with);
    total("answers", Ending.ANSWERED, without, with);
    total("refusals", Ending.REFUSED, without, with);
    total("other failures", Ending.FAILED, without, with);
    System.out.printf(
        "%nOf %d queries that both answered, %d got the same bytes.%n", compared, identical);
    if (lastRefusal != null) {
      System.out.printf(
          "A refusal is an ordinary Riak error. The last was %d:%n  %s%n",
          lastRefusal.code(), lastRefusal.message());
    }
    return with.count(Ending.CRASHED) == 0 && identical == compared ? 0 : 1;
  }

  /** Returns only if Levee ends. */
  private static int keepAsking(List<DemoQuery> workload, Lane with, LeveeProcess levee)
      throws IOException, InterruptedException {
    System.out.printf(
        "%nThe console is at %s and Riak clients can connect to %s. Ctrl-C stops the demo.%n",
        levee.admin().url(), Addresses.format(levee.address()));
    for (int turn = 0; levee.handle().isAlive(); turn = (turn + 1) % workload.size()) {
      with.ask(workload.get(turn));
      TimeUnit.SECONDS.sleep(1);
    }
    throw new IOException("Levee has stopped:\n" + levee.output());
  }

  private static void total(String label, Ending ending, Lane without, Lane with) {
    System.out.printf(LINE, label, "", without.count(ending), with.count(ending));
  }
}
