package levee.proxy.app;

import java.io.IOException;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import levee.model.cost.CostLearner;
import levee.model.cost.CostModel;
import levee.model.ledger.Admission;
import levee.proxy.admin.AdminResponse;
import levee.proxy.admin.AdminServer;
import levee.proxy.admin.CalibrationRoute;
import levee.proxy.admin.Console;
import levee.proxy.admin.CostRoutes;
import levee.proxy.admin.ExplainRoute;
import levee.proxy.admin.SurveyRoute;
import levee.proxy.cluster.Catalog;
import levee.proxy.cluster.Cluster;
import levee.proxy.cluster.Connector;
import levee.proxy.cluster.GatedQueries;
import levee.proxy.cluster.SecuritySettings;
import levee.proxy.cluster.Sender;
import levee.proxy.cluster.Transport;
import levee.proxy.cluster.TrustCheck;
import levee.proxy.cluster.ZoneSource;
import levee.proxy.config.HostPort;
import levee.proxy.dispatch.PeakWatcher;
import levee.proxy.door.pb.Changes;
import levee.proxy.door.pb.ClientSecurity;
import levee.proxy.door.pb.CoverRoutes;
import levee.proxy.door.pb.Exchanges;
import levee.proxy.door.pb.ProtobufDoor;
import levee.proxy.door.pb.RelaySettings;
import levee.proxy.door.pb.SqlHandlers;
import levee.proxy.execute.Slicer;
import levee.proxy.execute.Spool;
import levee.proxy.execute.Transcoding;
import levee.proxy.fleet.Fleet;
import levee.proxy.headroom.HeadroomPoller;
import levee.proxy.metrics.Metrics;
import levee.proxy.query.Guard;
import levee.proxy.query.RecentVerdicts;
import levee.proxy.query.VerdictLog;
import levee.proxy.size.Predictor;
import levee.proxy.size.RowIndexView;
import levee.proxy.state.StateStore;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running server. */
public final class Levee implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Levee.class);
  private static final long TICK_MS = 20;

  private final ServerSettings settings;
  private final Lifecycle parts;
  private final LongSupplier clock = System::nanoTime;
  private final Metrics metrics = new Metrics();
  private final Readiness readiness;
  private final AdminServer admin;
  private final HostPort address;
  private volatile RelaySettings live;

  /**
   * Returns once it is listening; it is ready when it also reaches a node and knows its headroom.
   */
  public static Levee start(ServerSettings settings) throws IOException {
    settings.requireComplete();
    Lifecycle parts = new Lifecycle();
    try {
      return new Levee(settings, parts);
    } catch (IOException | RuntimeException e) {
      parts.close();
      throw e;
    }
  }

  private Levee(ServerSettings settings, Lifecycle parts) throws IOException {
    this.settings = settings;
    this.parts = parts;
    this.live = new RelaySettings(settings.guard(), settings.scans());
    List<HostPort> nodes = settings.nodes();
    admin = parts.add(new AdminServer(settings.admin()));
    Spool spool = parts.add(Spool.open(settings.spool()));
    var surveyor = parts.timer("survey");
    Executor resolver = parts.pool("resolver");
    VerdictLog log =
        new VerdictLog(
            metrics, new RecentVerdicts(InstantSource.system()), clock, parts.chores("log"));
    int cores = Runtime.getRuntime().availableProcessors();
    Transport transport =
        parts.add(Transport.start(settings.threads() == 0 ? cores : settings.threads()));

    Admission admission = startAdmission();
    AdmissionFeed facts = new AdmissionFeed(nodes.size(), admission, clock);
    Cluster cluster =
        new Cluster(
            nodes,
            settings.upstream(),
            settings.security().orElse(null),
            transport,
            resolver,
            clock);
    cluster.start(facts, metrics);
    Connector connector = cluster.connector();
    CostLearner learner = new CostLearner(CostModel.prior());
    PeakWatcher peaks = new PeakWatcher(nodes.size(), learner, clock, parts.chores("refit"));
    HeadroomPoller poller =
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
            .register(metrics)
            .start();

    Sender sender = new Sender(connector, transport.loops().next());
    Catalog catalog =
        new Catalog(
            sender::askAnyNode,
            settings.security().isPresent()
                ? ZoneSource.byCoverage(sender)
                : ZoneSource.byExplain(sender),
            clock);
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
    if (settings.stateDir().isPresent()) {
      parts
          .add(
              StateStore.open(
                  settings.stateDir().get(), predictor.index(), learner, InstantSource.system()))
          .start();
    }
    Slicer slicer = new Slicer(settings.slicing(), spool, admission, predictor, clock, metrics);
    Guard guard =
        new Guard(
            () -> live.guard(),
            settings.admission().limits().small().maxBytes(),
            new Guard.Sources(catalog, predictor, admission, peaks, slicer),
            log,
            metrics,
            clock);

    var sql =
        new SqlHandlers(
            guard,
            new Transcoding(spool),
            slicer,
            new Changes(catalog, predictor),
            new CoverRoutes(connector, settings.advertise()));
    ClientSecurity door = door(connector, transport);
    var exchanges = new Exchanges(settings.limits(), () -> live, sql, door, metrics);
    ProtobufDoor relay =
        new ProtobufDoor(
            settings.limits(), settings.balancers(), connector, exchanges, log, metrics);
    address = relay.listen(transport, settings.listen());
    parts.add(() -> relay.drain(settings.stopWait()));
    readiness =
        new Readiness(
            nodes, admission, cluster, door == null ? Optional::empty : door.users()::fault);
    parts.add(readiness::onStopping);

    var atlas = new RowIndexView(predictor.index(), InstantSource.system());
    new Console(
            new Console.Sources(
                connector,
                admission,
                log.journal(),
                atlas,
                learner,
                () -> live.guard().observing()),
            clock,
            InstantSource.system())
        .start(admin, parts.timer("console"));
    CostRoutes.register(admin, metrics, learner);
    new CalibrationRoute(
            new CalibrationRoute.Parts(
                catalog, predictor, admission, sender, peaks, learner, poller.source()),
            clock)
        .register(admin);
    new SurveyRoute(predictor, catalog::schema).addTo(admin);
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

  private @Nullable ClientSecurity door(Connector connector, Transport transport)
      throws IOException {
    if (settings.security().isEmpty()) {
      return null;
    }
    SecuritySettings security = settings.security().get();
    return new ClientSecurity(
        security.clientTls(), new TrustCheck(security, connector, transport.loops().next(), clock));
  }

  private Admission startAdmission() throws IOException {
    Admission admission =
        new Admission(settings.nodes().size(), settings.admission().limits(), clock);
    AdmissionMetrics.register(
        metrics, admission, settings.nodes().stream().map(HostPort::toString).toList());
    var unused =
        parts
            .timer("admission")
            .scheduleWithFixedDelay(admission::tick, TICK_MS, TICK_MS, TimeUnit.MILLISECONDS);
    if (settings.fleet().isPresent()) {
      parts.add(Fleet.join(settings.fleet().get(), settings.nodes(), admission, metrics, clock));
    }
    return admission;
  }

  /** Applies the settings that can change without a restart: those of the guard and of scans. */
  public void reload(ServerSettings changed) {
    live = new RelaySettings(changed.guard(), changed.scans());
  }

  /** Where clients connect. */
  public HostPort address() {
    return address;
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
    parts.close();
  }
}
