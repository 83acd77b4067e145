package levee.testbed.bench;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.LongSupplier;
import levee.model.cost.CostLearners;
import levee.model.cost.CostModel;
import levee.model.ledger.Admission;
import levee.model.ledger.Headroom;
import levee.proxy.app.ExecutorWiring;
import levee.proxy.app.ServerSettings;
import levee.proxy.cluster.Connector;
import levee.proxy.cluster.NodeConnections;
import levee.proxy.cluster.ServiceAccount;
import levee.proxy.cluster.Topology;
import levee.proxy.cluster.Transport;
import levee.proxy.config.Config;
import levee.proxy.config.HostPort;
import levee.proxy.dispatch.PeakWatcher;
import levee.proxy.execute.QueryExecutor;
import levee.proxy.execute.Spool;
import levee.proxy.metrics.Metrics;
import levee.proxy.size.IndexedTables;

/** The server's own executor and its defaults, with no door, no pings and a fixed budget. */
public final class LoneExecutor implements AutoCloseable {
  private static final long HEADROOM_BYTES = 8_000_000_000L;

  public final ServerSettings settings;
  public final Metrics metrics = new Metrics();
  public final Transport transport = Transport.start(1);
  public final Admission admission;
  public final Spool spool;
  public final QueryExecutor.Parts parts;
  public final QueryExecutor executor;
  private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
  private final LongSupplier clock;

  /** Levee's own requests go to the given node. */
  public LoneExecutor(Map<String, String> given, InetSocketAddress node, LongSupplier clock)
      throws IOException {
    this.clock = clock;
    settings = ServerSettings.from(Config.of(given));
    admission = new Admission(1, settings.admission().limits(), clock);
    admission.onHeadroom(0, new Headroom.Fixed(HEADROOM_BYTES));
    var unused = thread.scheduleAtFixedRate(admission::tick, 0, 20, MILLISECONDS);
    var learners = new CostLearners(CostModel::prior);
    var peaks = new PeakWatcher(1, learners, clock, thread);
    var tables = new IndexedTables(settings.rows().newIndex(), metrics);
    Connector connector = connector(node);
    var account = new ServiceAccount(connector, transport.loops().next());
    spool = Spool.open(settings.spoolDir(), settings.spool(), clock);
    parts =
        new ExecutorWiring(settings, admission, learners, peaks, tables, connector, account, spool)
            .parts(metrics, thread, clock, InstantSource.system());
    executor = new QueryExecutor(parts, settings.slicing(), metrics, clock, InstantSource.system());
  }

  /** A client's connections to one node. */
  public NodeConnections connectionsTo(InetSocketAddress node) {
    return new NodeConnections(connector(node), transport.loops().next());
  }

  private Connector connector(InetSocketAddress node) {
    Topology topology = new Topology(1, Duration.ZERO, clock, new Random(1));
    // Nothing pings this node, so it is made healthy again after each broken connection.
    topology.addListener((index, from, to) -> thread.execute(() -> topology.onPing(0, true)));
    Connector connector =
        new Connector(transport, List.of(HostPort.of(node)), topology, settings.upstream(), null);
    connector.resolve(0);
    topology.onPing(0, true);
    return connector;
  }

  @Override
  public void close() {
    transport.close();
    thread.shutdownNow();
    spool.close();
  }
}
