package levee.proxy.app;

import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import levee.model.cost.CostLearners;
import levee.model.cost.CostModel;
import levee.model.density.DensityIndex;
import levee.model.ledger.Admission;
import levee.model.ledger.AdmissionLimits;
import levee.proxy.admin.AdminResponse;
import levee.proxy.admin.AdminServer;
import levee.proxy.admin.CalibrationRoute;
import levee.proxy.admin.Console;
import levee.proxy.admin.CostRoutes;
import levee.proxy.admin.ExplainRoute;
import levee.proxy.admin.NodeRoutes;
import levee.proxy.admin.QueryRoutes;
import levee.proxy.admin.SurveyRoute;
import levee.proxy.cluster.Catalog;
import levee.proxy.cluster.Cluster;
import levee.proxy.cluster.Connector;
import levee.proxy.cluster.SecuritySettings;
import levee.proxy.cluster.ServiceAccount;
import levee.proxy.cluster.StatementPools;
import levee.proxy.cluster.Topology;
import levee.proxy.cluster.Transport;
import levee.proxy.cluster.TrustCheck;
import levee.proxy.cluster.ZoneSource;
import levee.proxy.config.ConfigException;
import levee.proxy.config.HostPort;
import levee.proxy.dispatch.PeakWatcher;
import levee.proxy.door.Listeners;
import levee.proxy.door.RelaySettings;
import levee.proxy.door.UnpricedLimiters;
import levee.proxy.door.http.HttpDoor;
import levee.proxy.door.pb.BlobGets;
import levee.proxy.door.pb.ClientSecurity;
import levee.proxy.door.pb.CoverRoutes;
import levee.proxy.door.pb.ProtobufDoor;
import levee.proxy.door.pb.RequestRouter;
import levee.proxy.execute.Forwarder;
import levee.proxy.execute.QueryExecutor;
import levee.proxy.execute.SharedExecutions;
import levee.proxy.execute.Spool;
import levee.proxy.fleet.Fleet;
import levee.proxy.headroom.HeadroomPoller;
import levee.proxy.headroom.HeadroomSettings;
import levee.proxy.metrics.Metrics;
import levee.proxy.query.Digests;
import levee.proxy.query.QueryRunner;
import levee.proxy.query.RecentVerdicts;
import levee.proxy.query.RefusalHistory;
import levee.proxy.query.RunningQueries;
import levee.proxy.query.VerdictLog;
import levee.proxy.size.IndexedTables;
import levee.proxy.size.RowIndexUpdater;
import levee.proxy.size.RowIndexView;
import levee.proxy.state.StateStore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running server. */
public final class Levee implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Levee.class);
  private static final Duration ADMISSION_TICK = Duration.ofMillis(20);
  private static final Duration CONNECTIONS_TICK = Duration.ofMillis(100);

  /** Of a node's headroom, what its connections may keep so that fewer need be opened. */
  private static final double CONNECTIONS_SHARE = 0.1;

  private final ServerSettings settings;
  private final Lifecycle lifecycle;
  private final LongSupplier clock;
  private final InstantSource wall;
  private final Metrics metrics = new Metrics();
  private final Readiness readiness;
  private final AdminServer admin;
  private final HostPort address;
  private final Admission admission;
  private final Certificates certificates;
  private final NodeListUpdater nodeList;
  private final Optional<HostPort> httpAddress;
  private volatile RelaySettings live;
  private HeadroomSettings headroom;

  /**
   * Returns once it is listening; it is ready when it also reaches a node and knows its headroom.
   */
  public static Levee start(ServerSettings settings) throws IOException {
    return start(settings, System::nanoTime, InstantSource.system());
  }

  /**
   * As {@link #start(ServerSettings)}, with a clock for durations in nanoseconds and one for dates.
   */
  public static Levee start(ServerSettings settings, LongSupplier clock, InstantSource wall)
      throws IOException {
    settings.requireComplete();
    Lifecycle lifecycle = new Lifecycle();
    try {
      return new Levee(settings, lifecycle, clock, wall);
    } catch (IOException | RuntimeException e) {
      lifecycle.close();
      throw e;
    }
  }

  private Levee(
      ServerSettings settings, Lifecycle lifecycle, LongSupplier clock, InstantSource wall)
      throws IOException {
    this.settings = settings;
    this.lifecycle = lifecycle;
    this.clock = clock;
    this.wall = wall;
    this.live = new RelaySettings(settings.queries(), settings.scans());
    this.headroom = settings.headroom();
    List<HostPort> nodes = settings.nodes();
    SecuritySettings security = settings.security().orElse(null);

    // Parts stop in the reverse order, and the event loops need these until they have stopped.
    admin = lifecycle.add(new AdminServer(settings.admin()));
    Spool spool = lifecycle.add(Spool.open(settings.spoolDir(), settings.spool(), clock));

    Executor resolver = lifecycle.pool("resolver");
    Executor refusalWriter = lifecycle.chores("refusals");
    var refusals = lifecycle.add(new RefusalHistory(settings.stateDir(), refusalWriter));
    RecentVerdicts verdicts = new RecentVerdicts(refusals, wall);
    Digests digests = new Digests();
    RunningQueries running = new RunningQueries(clock);
    Executor logWriter = lifecycle.chores("log");
    VerdictLog log = new VerdictLog(metrics, verdicts, digests, clock, logWriter);
    int cores = Runtime.getRuntime().availableProcessors();
    Transport transport =
        lifecycle.add(Transport.start(settings.threads() == 0 ? cores : settings.threads()));

    admission = new Admission(nodes.size(), settings.admission().limits(), clock);
    lifecycle.repeat("admission", ADMISSION_TICK, admission::tick);
    Optional<Fleet> fleet = joinFleet();
    certificates = new Certificates(settings, fleet);
    AdmissionFeed feed = new AdmissionFeed(nodes.size(), admission, clock);
    Cluster cluster =
        new Cluster(nodes, settings.upstream(), certificates.nodes(), transport, resolver, clock);

    Connector connector = cluster.connector();
    chargeConnections(connector.pools(), connector.topology());
    ServiceAccount account = new ServiceAccount(connector, transport.loops().next());
    if (security != null) {
      account.warmUp();
    }
    ZoneSource zones =
        security == null ? ZoneSource.byExplain(account) : ZoneSource.byCoverage(account);
    Catalog catalog = new Catalog(account::lookUp, zones, clock);
    cluster.start(feed, catalog, metrics);
    TrustCheck trust =
        security == null
            ? null
            : new TrustCheck(security, connector, transport.loops().next(), clock);

    CostLearners learners = new CostLearners(CostModel::prior);
    PeakWatcher peaks = new PeakWatcher(nodes.size(), learners, clock, lifecycle.chores("refit"));
    HeadroomPoller poller = startPolling(feed, peaks);
    nodeList =
        new NodeListUpdater(
            nodes, new NodeListUpdater.Parts(admission, fleet, peaks, poller, cluster));
    AdmissionMetrics.register(metrics, admission, nodeList::numbers);
    DensityIndex index = settings.rows().newIndex();
    keepState(index, learners);
    IndexedTables tables = new IndexedTables(index, metrics);
    var wiring =
        new ExecutorWiring(settings, admission, learners, peaks, tables, connector, account, spool);
    QueryExecutor.Parts parts = wiring.parts(metrics, logWriter, clock, wall);
    Forwarder forwarder = parts.forwarder();
    QueryExecutor executor = new QueryExecutor(parts, settings.slicing(), metrics, clock, wall);
    QueryRunner queries =
        new QueryRunner(
            () -> live.queries(),
            new QueryRunner.Parts(
                catalog,
                new RowIndexUpdater(tables),
                executor,
                new SharedExecutions(executor, metrics),
                forwarder,
                running,
                log),
            clock);

    var scans = new UnpricedLimiters(() -> live);
    var routes =
        new RequestRouter.Parts(
            queries,
            forwarder,
            new CoverRoutes(connector, settings.advertise()),
            new BlobGets(catalog, forwarder),
            scans,
            trust == null ? null : new ClientSecurity(certificates::clients, trust, forwarder));
    var router = new RequestRouter(settings.limits(), () -> live, routes, metrics);
    var listeners = new Listeners(settings.limits(), settings.balancers(), connector, metrics);
    lifecycle.add(() -> listeners.drain(settings.stopWait()));
    address =
        listeners.listen(
            transport, settings.listen(), new ProtobufDoor(settings.limits(), router, log));
    httpAddress =
        openHttpDoor(
            listeners,
            transport,
            new HttpDoor.Parts(
                queries,
                forwarder,
                connector,
                scans,
                log,
                trust == null ? null : new HttpDoor.Security(certificates::clients, trust)));

    readiness = new Readiness(admission, cluster, trust == null ? Optional::empty : trust::fault);
    lifecycle.add(readiness::onStopping);

    var rows = new RowIndexView(index, wall);
    var console =
        new Console(
            new Console.Sources(
                connector, admission, verdicts, rows, learners, () -> live.queries().observing()),
            clock,
            wall);
    lifecycle.repeat("console", Console.SAMPLE_PERIOD, console::sample);
    console.addTo(admin);
    new QueryRoutes(running, digests, refusals).addTo(admin);
    CostRoutes.register(admin, metrics, learners, connector.topology());
    new NodeRoutes(cluster, admission).addTo(admin);
    var calibration =
        new CalibrationRoute.Parts(
            queries,
            parts.sizer(),
            executor,
            admission,
            parts.dispatcher(),
            wiring.operator(),
            learners,
            poller::source);
    new CalibrationRoute(calibration, clock).register(admin);
    new SurveyRoute(
            new SurveyRoute.Parts(
                catalog,
                tables,
                parts.sizer(),
                executor,
                wiring.operator(),
                connector.topology()::newestVersion))
        .addTo(admin);
    admin
        .openRoute("/ready", request -> readiness.answer())
        .route(
            "GET",
            "/metrics",
            request -> AdminResponse.of(200, Metrics.CONTENT_TYPE, metrics.scrape()))
        .readOnlyPost("/api/v1/explain", new ExplainRoute(queries, account, clock))
        .start();
    LOG.info("listening on {} ({}), admin on {}", address, transport.name(), admin.address());
  }

  private void chargeConnections(StatementPools pools, Topology topology) {
    lifecycle.repeat(
        "connections",
        CONNECTIONS_TICK,
        () -> {
          for (int node : topology.listed()) {
            admission.setConnectionBytes(node, pools.keptBytes(node));
          }
          pools.allow(admission.ceilingBytes(CONNECTIONS_SHARE));
        });
  }

  private HeadroomPoller startPolling(AdmissionFeed feed, PeakWatcher peaks) throws IOException {
    var poller =
        new HeadroomPoller(
            headroom,
            settings.nodes(),
            clock,
            (node, headroom) -> {
              feed.onHeadroom(node, headroom);
              peaks.onHeadroom(node, headroom);
            });
    return lifecycle.add(poller).register(metrics).start();
  }

  private Optional<HostPort> openHttpDoor(
      Listeners listeners, Transport transport, HttpDoor.Parts parts) throws IOException {
    var door = new HttpDoor(settings.limits(), settings.nodeHttpPort(), parts, metrics);
    if (settings.httpListen().isEmpty()) {
      return Optional.empty();
    }
    HostPort bound = listeners.listen(transport, settings.httpListen().get().address(), door);
    LOG.info("serving HTTP on {}", bound);
    return Optional.of(bound);
  }

  private void keepState(DensityIndex index, CostLearners learners) throws IOException {
    if (settings.stateDir().isPresent()) {
      StateStore store = StateStore.open(settings.stateDir().get(), index, learners, wall);
      lifecycle.repeat("state", StateStore.PERIOD, () -> store.saveIfRested(clock));
      // Added last, so that it has saved before its thread is interrupted.
      lifecycle.add(store);
    }
  }

  private Optional<Fleet> joinFleet() throws IOException {
    if (settings.fleet().isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        lifecycle.add(
            Fleet.join(settings.fleet().get(), settings.nodes(), admission, metrics, clock)));
  }

  /**
   * Applies the settings that can change without a restart, and reads the certificates again.
   *
   * @throws ConfigException if any cannot be used, and then nothing has changed
   */
  public synchronized void reload(ServerSettings changed) {
    var relay = new RelaySettings(changed.queries(), changed.scans());
    AdmissionLimits limits = changed.admission().limits();
    HeadroomSettings source =
        LiveKeys.keepPrometheus(settings, changed) ? changed.headroom() : headroom;
    Runnable useCertificates = certificates.prepare(changed);
    Runnable useNodes = nodeList.prepare(changed.nodes(), source);

    live = relay;
    headroom = source;
    admission.setLimits(limits);
    useCertificates.run();
    useNodes.run();
  }

  /** Where clients connect. */
  public HostPort address() {
    return address;
  }

  /** Where HTTP clients connect, if that door is open. */
  public Optional<HostPort> httpAddress() {
    return httpAddress;
  }

  public Metrics metrics() {
    return metrics;
  }

  /** What keeps it from being ready, a line for each cause; empty if it is ready. */
  public List<String> faults() {
    return readiness.faults();
  }

  public HostPort adminAddress() {
    return admin.address();
  }

  /** Turns unready, lets the requests under way finish within the deadline, and stops. */
  @Override
  public void close() {
    lifecycle.close();
  }
}
