package levee.proxy.admin;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import levee.model.cost.CostLearners;
import levee.model.ledger.Admission;
import levee.proxy.config.Values;
import levee.proxy.dispatch.Caller;
import levee.proxy.dispatch.Dispatcher;
import levee.proxy.dispatch.HeadroomDip;
import levee.proxy.execute.QueryExecutor;
import levee.proxy.headroom.HeadroomPoller;
import levee.proxy.headroom.PrometheusException;
import levee.proxy.headroom.PrometheusSeries;
import levee.proxy.query.QueryRunner;
import levee.proxy.size.QuerySizer;

/** The server's side of {@code levee calibrate}. One calibration runs at a time. */
public final class CalibrationRoute {
  public static final String PATH = "/api/v1/calibrate";

  /** Statements hold no NUL, and a URL's parameter cannot repeat here. */
  public static final String SEPARATOR = "\0";

  public static final long DEFAULT_TOP_BYTES = 800_000_000;
  private static final int MAX_STATEMENTS = 20;

  /** The window in which a peak can be caught, and a little for a scrape's jitter. */
  private static final Duration MAX_SCRAPE_INTERVAL = HeadroomDip.CATCH_WINDOW.plusMillis(200);

  /**
   * The parts of the server that a calibration uses.
   *
   * @param prometheus empty with a fixed budget
   */
  public record Parts(
      QueryRunner queries,
      QuerySizer sizer,
      QueryExecutor executor,
      Admission admission,
      Dispatcher dispatcher,
      Caller operator,
      CostLearners learners,
      Supplier<Optional<HeadroomPoller.Source>> prometheus) {}

  private final Parts parts;
  private final LongSupplier clock;
  private final Semaphore idle = new Semaphore(1);

  public CalibrationRoute(Parts parts, LongSupplier clock) {
    this.parts = parts;
    this.clock = clock;
  }

  public void register(AdminServer admin) {
    admin.route("POST", PATH, this::handle);
  }

  private AdminResponse handle(AdminRequest request) {
    HeadroomPoller.Source prometheus =
        parts
            .prometheus()
            .get()
            .orElseThrow(
                () ->
                    new AdminException(
                        409, "calibration needs --prometheus: a --budget measures nothing"));
    List<String> statements = List.of(request.parameter("sql").orElse("").split(SEPARATOR, -1));
    if (statements.size() > MAX_STATEMENTS) {
      throw new AdminException(400, "calibrate takes at most " + MAX_STATEMENTS + " statements");
    }
    long topBytes = request.parameter("max", Values::size).orElse(DEFAULT_TOP_BYTES);
    return AdminResponse.lines(
        report -> {
          if (!idle.tryAcquire()) {
            throw new AdminException(409, "another calibration is running");
          }
          try {
            requireFineScrapes(prometheus);
            calibrate(prometheus, statements, topBytes, report);
          } finally {
            idle.release();
          }
        });
  }

  private void calibrate(
      HeadroomPoller.Source prometheus,
      List<String> statements,
      long maxBytes,
      Consumer<String> report)
      throws InterruptedException, ExecutionException {
    if (parts.admission().availableBytes().isEmpty()) {
      throw new AdminException(503, "no node's headroom is known; see /ready");
    }
    long topBytes = Math.min(maxBytes, parts.admission().ceilingBytes(Calibration.SHARE));
    report.accept("Counting rows, for queries of up to %d MB.".formatted(topBytes / 1_000_000));
    var plan = new CalibrationPlan(parts, clock);
    var steps = new ArrayList<CalibrationQuery>();
    for (String sql : statements) {
      steps.addAll(plan.build(sql, topBytes));
    }
    if (steps.size() < Calibration.MIN_PEAKS) {
      throw new AdminException(
          409,
          "too few queries would be large enough to measure: give a range with more rows,"
              + " and at least 250 MB of headroom and of --max");
    }
    steps.sort(Comparator.comparingLong(step -> step.price().bytes()));
    report.accept("Running %d queries, about 18 s apart.".formatted(steps.size()));
    var runner = new CalibrationRunner(parts.dispatcher(), parts.operator(), prometheus, clock);
    new Calibration(parts.learners(), runner, report).run(steps);
  }

  private void requireFineScrapes(HeadroomPoller.Source prometheus) throws InterruptedException {
    List<PrometheusSeries> scrapes;
    try {
      scrapes = prometheus.client().query(prometheus.query().selector() + "[5m]");
    } catch (PrometheusException e) {
      throw new AdminException(503, String.valueOf(e.getMessage()));
    }
    for (int node = 0; node < prometheus.nodes(); node++) {
      for (PrometheusSeries series : prometheus.seriesOf(node, scrapes)) {
        requireFineScrapes(series.points());
      }
    }
  }

  /** Judges by the last scrapes alone, since the operator may just have shortened the interval. */
  static void requireFineScrapes(List<PrometheusSeries.Point> scrapes) {
    int gaps = Math.min(3, scrapes.size() - 1);
    if (gaps < 1) {
      throw new AdminException(
          409,
          "Prometheus has scraped a node only once in 5 minutes: its scrape interval is too coarse"
              + " to see a peak, or it has just started");
    }
    Duration interval =
        Duration.between(
                scrapes.get(scrapes.size() - 1 - gaps).time(),
                scrapes.get(scrapes.size() - 1).time())
            .dividedBy(gaps);
    if (interval.compareTo(MAX_SCRAPE_INTERVAL) > 0) {
      throw new AdminException(
          409,
          String.format(
              Locale.ROOT,
              "the scrape interval of %.0f s is too coarse to see a peak, which lasts about 2 s."
                  + " Scrape the nodes every 1 s while calibrating. The model is unchanged",
              interval.toMillis() / 1000.0));
    }
  }
}
