package levee.testbed.storm;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import levee.protocol.wire.Encoding;
import levee.proxy.config.Values;
import levee.testbed.client.RiakConnection;
import levee.testbed.process.Addresses;
import levee.testbed.process.HaproxyProcess;
import levee.testbed.process.LeveeProcess;
import levee.testbed.process.PrometheusProcess;
import levee.testbed.process.TestNode;
import levee.testbed.rivers.Loader;
import levee.testbed.rivers.Readings;
import levee.testbed.rivers.ReadingsOptions;
import levee.testbed.standin.NodeOptions;
import levee.testbed.standin.StandInSettings;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code levee testbed storm}. */
@Command(
    name = "storm",
    sortOptions = false,
    description = "Send hundreds of clients at a node of limited memory, through Levee or HAProxy.")
public final class StormCommand implements Callable<Integer> {
  private enum Front {
    LEVEE,
    HAPROXY
  }

  private static final int QUANTUM_DAYS = 7;
  private static final int MAX_CLIENTS = 2000;
  private static final int MAX_LEVEES = 8;
  private static final Duration MAX_LENGTH = Duration.ofHours(1);

  @Option(names = "--through", description = "levee (the default) or haproxy.")
  private Front front = Front.LEVEE;

  @Option(names = "--levees", description = "Levees that share the clients (${DEFAULT-VALUE}).")
  int levees = 1;

  @Option(names = "--survey", description = "Run `levee survey` first. Default: a cold start.")
  boolean survey;

  @Option(names = "--http", description = "Send half of the clients through Levee's HTTP door.")
  boolean http;

  @Option(names = "--scrape", description = "Prometheus's scrape interval (${DEFAULT-VALUE}).")
  String scrape = "5s";

  @Option(names = "--headroom", description = "The node's free memory at rest (${DEFAULT-VALUE}).")
  String headroom = "600MB";

  @Option(names = "--clients", description = "Clients, one connection each (${DEFAULT-VALUE}).")
  int clients = 200;

  @Option(names = "--duration", description = "How long the storm lasts (${DEFAULT-VALUE}).")
  String duration = "5m";

  @Option(names = "--think", description = "A client's mean pause (${DEFAULT-VALUE}).")
  String think = "2s";

  @Option(
      names = "--large-share",
      description = "The part of queries that are large (${DEFAULT-VALUE}).")
  double largeShare = 0.1;

  @Option(names = "--large-rows", description = "Rows of the largest query (${DEFAULT-VALUE}).")
  int largeRows = 64_000;

  @Option(
      names = "--table",
      description =
          "Filled with the readings unless it exists and so holds them (${DEFAULT-VALUE}).")
  String table = "storm";

  @Option(names = "--seed", description = "The seed of readings and queries (${DEFAULT-VALUE}).")
  long seed = 1;

  @Mixin NodeOptions nodeOptions = new NodeOptions();
  @Mixin ReadingsOptions source = new ReadingsOptions();

  @Parameters(paramLabel = "FLAG", description = "After --, more flags for levee serve.")
  List<String> leveeFlags = new ArrayList<>();

  @Override
  public Integer call() throws IOException, InterruptedException {
    Duration interval = Values.duration(scrape);
    long headroomBytes = Values.size(headroom);
    Storm.Plan plan = plan(interval);
    Readings readings = source.open(seed);
    var queries = new Queries(readings, table, largeRows);
    try (TestNode node =
        nodeOptions.open(new StandInSettings(StandInSettings.Limits.RAISED, 1, seed))) {
      loadUnlessPresent(node, readings);
      node.settle();
      node.setHeadroom(headroomBytes);
      System.out.printf(
          "%d clients, a %s node, through %s%n",
          clients,
          node.simulated() ? "simulated" : "real",
          front == Front.LEVEE ? "Levee, scraped every " + scrape : "HAProxy");
      StormReport report =
          front == Front.LEVEE
              ? throughLevee(
                  plan, queries, node, new Guards(levees, interval, survey, http, leveeFlags))
              : throughHaproxy(plan, queries, node);
      System.out.print(report.text());
    }
    return 0;
  }

  private Storm.Plan plan(Duration interval) {
    Duration length = Values.duration(duration);
    Duration pause = Values.duration(think);
    require(clients >= 1 && clients <= MAX_CLIENTS, "--clients must be from 1 to " + MAX_CLIENTS);
    require(levees >= 1 && levees <= MAX_LEVEES, "--levees must be from 1 to " + MAX_LEVEES);
    require(!http || front == Front.LEVEE, "--http needs --through levee");
    require(length.compareTo(MAX_LENGTH) <= 0, "--duration must be an hour at most");
    require(pause.toMillis() >= 1, "--think must be at least 1ms");
    require(interval.toMillis() >= 100, "--scrape must be at least 100ms");
    require(largeShare >= 0 && largeShare <= 1, "--large-share must be from 0 to 1");
    // Recovery can need a sample taken after the storm's memory has gone.
    Duration patience = interval.multipliedBy(2).plusSeconds(30);
    return new Storm.Plan(clients, length, pause, largeShare, patience, seed);
  }

  private static void require(boolean condition, String rule) {
    if (!condition) {
      throw new IllegalArgumentException(rule);
    }
  }

  private void loadUnlessPresent(TestNode node, Readings readings) throws IOException {
    try (var connection = new RiakConnection(node.address())) {
      if (connection.query(Encoding.TTB, "DESCRIBE " + table).error() == null) {
        return;
      }
    }
    Loader.load(node.address(), table, QUANTUM_DAYS, readings);
  }

  /**
   * The Levees of a storm.
   *
   * @param surveyed if not, they know nothing of the table when the storm begins
   */
  record Guards(
      int count, Duration scrape, boolean surveyed, boolean http, List<String> moreFlags) {}

  static StormReport throughLevee(Storm.Plan plan, Queries queries, TestNode node, Guards guards)
      throws IOException, InterruptedException {
    List<LeveeProcess> started = new ArrayList<>();
    try (var prometheus = PrometheusProcess.scrape(guards.scrape(), node.metricsAddress())) {
      List<String> flags = new ArrayList<>(List.of("--prometheus", prometheus.url()));
      flags.addAll(guards.moreFlags());
      List<StormClient.Target> targets = new ArrayList<>();
      for (int i = 0; i < guards.count(); i++) {
        InetSocketAddress httpDoor = Addresses.free();
        List<String> own = new ArrayList<>(flags);
        if (guards.http()) {
          own.addAll(List.of("--http-listen", Addresses.format(httpDoor)));
          targets.add(new StormClient.Target(httpDoor, true));
        }
        started.add(LeveeProcess.serve(node.address(), own.toArray(String[]::new)));
        targets.add(new StormClient.Target(started.get(i).address(), false));
        if (guards.surveyed()) {
          started.get(i).run(queries.survey());
        }
      }
      return Storm.run(plan, queries, node, targets);
    } finally {
      started.forEach(LeveeProcess::close);
    }
  }

  private static StormReport throughHaproxy(Storm.Plan plan, Queries queries, TestNode node)
      throws IOException, InterruptedException {
    try (var haproxy = new HaproxyProcess(node.address())) {
      return Storm.run(
          plan, queries, node, List.of(new StormClient.Target(haproxy.address(), false)));
    }
  }
}
