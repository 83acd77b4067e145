package levee.proxy.server;

import java.io.IOException;
import java.time.InstantSource;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import levee.model.cost.CostLearner;
import levee.model.cost.CostModel;
import levee.model.ledger.Admission;
import levee.proxy.admin.AdminResponse;
import levee.proxy.admin.AdminServer;
import levee.proxy.admission.AdmissionMetrics;
import levee.proxy.catalog.Catalog;
import levee.proxy.cluster.NodeState;
import levee.proxy.cluster.Topology;
import levee.proxy.config.HostPort;
import levee.proxy.guard.ExplainRoute;
import levee.proxy.guard.Guard;
import levee.proxy.headroom.HeadroomPoller;
import levee.proxy.learn.PeakWatcher;
import levee.proxy.metrics.Metrics;
import levee.proxy.predict.Predictor;
import levee.proxy.relay.Changes;
import levee.proxy.relay.Exchanges;
import levee.proxy.relay.RelayServer;
import levee.proxy.relay.SqlHandlers;
import levee.proxy.slice.Spool;
import levee.proxy.slice.Transcoding;
import levee.proxy.upstream.Connector;
import levee.proxy.upstream.GatedQueries;
import levee.proxy.upstream.Pinger;
import levee.proxy.upstream.Sender;
import levee.proxy.upstream.Transport;
import levee.proxy.verdict.VerdictLog;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running server. */
public final class Levee implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Levee.class);
  private static final long TICK_MS = 20;

  private final ServerSettings settings;
  private final Parts parts;
  private final LongSupplier clock = System::nanoTime;
  private final Metrics metrics = new Metrics();
  private final AdminServer admin;
  private final HostPort address;

  /**
   * Returns once it is listening; it is ready when it also reaches a node and knows its headroom.
   */
  public static Levee start(ServerSettings settings) throws IOException {
    settings.requireComplete();
    Parts parts = new Parts();
    try {
      return new Levee(settings, parts);
    } catch (IOException | RuntimeException e) {
      parts.close();
      throw e;
    }
  }

  private Levee(ServerSettings settings, Parts parts) throws IOException {
    this.settings = settings;
    this.parts = parts;
    List<HostPort> nodes = settings.nodes();
    admin = parts.add(new AdminServer(settings.admin()));
    Spool spool = parts.add(Spool.open(settings.spool()));
    var surveyor = parts.timer("survey");
    Executor resolver = parts.pool("resolver");
    VerdictLog log = new VerdictLog(metrics, clock, parts.chores("log"));
    int cores = Runtime.getRuntime().availableProcessors();
    Transport transport =
        parts.add(Transport.start(settings.threads() == 0 ? cores : settings.threads()));

    Admission admission = startAdmission();
    NodeFacts facts = new NodeFacts(nodes.size(), admission, clock);
    Connector connector = startCluster(transport, resolver, facts);
    CostLearner learner = new CostLearner(CostModel.prior());
    PeakWatcher peaks = new PeakWatcher(nodes.size(), learner, clock, parts.chores("refit"));
    parts
        .add(
            new HeadroomPoller(
                settings.headroom(),
                nodes,
                clock,
                (node, headroom) -> {
                  facts.onHeadroom(node, headroom);
                  peaks.onHeadroom(node, headroom);
                }))
        .start();

    Sender sender = new Sender(connector, transport.loops().next());
    Catalog catalog = new Catalog(sender::askAnyNode, clock);
    Predictor predictor =
        new Predictor(
            settings.rows(),
            learner::model,
            admission,
            new GatedQueries(admission, sender)::run,
            surveyor,
            clock,
            InstantSource.system());
    predictor.register(metrics);
    Guard guard =
        new Guard(
            settings.guard(),
            settings.admission().limits().small().maxBytes(),
            new Guard.Sources(catalog, predictor, admission, peaks),
            log,
            metrics,
            clock);

    var sql = new SqlHandlers(guard, new Transcoding(spool), new Changes(catalog, predictor));
    var exchanges =
        new Exchanges(settings.limits(), settings.scans(), settings.guard(), sql, metrics);
    RelayServer relay = new RelayServer(settings.limits(), connector, exchanges, log, metrics);
    address = relay.listen(transport, settings.listen());
    parts.add(() -> relay.drain(settings.stopWait()));
    Readiness readiness = new Readiness(nodes, admission);
    parts.add(readiness::onStopping);

    admin
        .openRoute("/ready", request -> readiness.answer())
        .route(
            "GET",
            "/metrics",
            request -> AdminResponse.of(200, Metrics.CONTENT_TYPE, metrics.scrape()))
        .route("POST", "/api/v1/explain", new ExplainRoute(guard, clock))
        .start();
    LOG.info("listening on {} ({}), admin on {}", address, transport.name(), admin.address());
  }

  private Admission startAdmission() {
    Admission admission =
        new Admission(settings.nodes().size(), settings.admission().limits(), clock);
    AdmissionMetrics.register(
        metrics, admission, settings.nodes().stream().map(HostPort::toString).toList());
    var unused =
        parts
            .timer("admission")
            .scheduleWithFixedDelay(admission::tick, TICK_MS, TICK_MS, TimeUnit.MILLISECONDS);
    return admission;
  }

  private Connector startCluster(Transport transport, Executor resolver, NodeFacts facts) {
    List<HostPort> nodes = settings.nodes();
    Topology topology =
        new Topology(nodes.size(), settings.upstream().easeIn(), clock, new Random());
    topology.addListener(facts);
    metrics.gauges(
        "levee_node_state",
        "1 for the state that each node is in.",
        List.of("node", "state"),
        samples -> {
          for (int node = 0; node < nodes.size(); node++) {
            for (NodeState state : NodeState.values()) {
              samples.add(
                  topology.state(node) == state ? 1 : 0,
                  nodes.get(node).toString(),
                  state.name().toLowerCase(Locale.ROOT));
            }
          }
        });
    Connector connector = new Connector(transport, nodes, topology, settings.upstream());
    for (int node = 0; node < nodes.size(); node++) {
      new Pinger(connector, node, transport.loops().next(), resolver, settings.upstream()).start();
    }
    return connector;
  }

  /** Where clients connect. */
  public HostPort address() {
    return address;
  }

  public HostPort adminAddress() {
    return admin.address();
  }

  /** Turns unready, lets the requests under way finish within the deadline, and stops. */
  @Override
  public void close() {
    parts.close();
  }
}
