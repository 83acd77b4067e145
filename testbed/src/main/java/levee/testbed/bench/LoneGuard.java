package levee.testbed.bench;

import java.io.IOException;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.LongSupplier;
import levee.model.cost.CostLearner;
import levee.model.cost.CostModel;
import levee.model.ledger.Admission;
import levee.model.ledger.Headroom;
import levee.protocol.result.Result;
import levee.protocol.schema.TableSchema;
import levee.protocol.sql.Scan;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.ReplySummary;
import levee.proxy.app.ServerSettings;
import levee.proxy.cluster.Catalog;
import levee.proxy.config.Config;
import levee.proxy.dispatch.PeakWatcher;
import levee.proxy.execute.Slicer;
import levee.proxy.execute.Spool;
import levee.proxy.metrics.Metrics;
import levee.proxy.plan.Prediction;
import levee.proxy.query.Guard;
import levee.proxy.query.RecentVerdicts;
import levee.proxy.query.VerdictLog;
import levee.proxy.size.CountQueries;
import levee.proxy.size.Predictor;

/** The server's own guard with its defaults, but with no sockets, and no node to count for it. */
final class LoneGuard implements AutoCloseable {
  private static final long HEADROOM_BYTES = 8_000_000_000L;

  private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
  private final Spool spool;
  private final Predictor predictor;
  private final Guard guard;
  private final TableSchema schema;

  /** The row index is large enough to evict nothing. */
  LoneGuard(TableSchema schema) throws IOException {
    var settings = ServerSettings.from(Config.of(Map.of("rows.memory", "2GB", "budget", "8GB")));
    LongSupplier clock = System::nanoTime;
    var metrics = new Metrics();
    var admission = new Admission(1, settings.admission().limits(), clock);
    admission.onHeadroom(0, new Headroom.Fixed(HEADROOM_BYTES));
    var learner = new CostLearner(CostModel.prior());
    var description = new Result(TableSchema.describeColumns(), schema.describe());
    var catalog =
        new Catalog(
            (node, sql) -> CompletableFuture.completedFuture(description),
            (table, node) -> Optional.empty(),
            clock);
    this.schema = catalog.schema(schema.name()).join();
    CountQueries noNode =
        (sql, claim, price) -> CompletableFuture.failedFuture(new IOException("there is no node"));
    predictor =
        new Predictor(
            settings.rows(),
            learner::model,
            admission,
            noNode,
            thread,
            clock,
            InstantSource.system());
    spool = Spool.open(settings.spool());
    guard =
        new Guard(
            settings::guard,
            settings.admission().limits().small().maxBytes(),
            new Guard.Sources(
                catalog,
                predictor,
                admission,
                new PeakWatcher(1, learner, clock, thread),
                new Slicer(settings.slicing(), spool, admission, predictor, clock, metrics)),
            new VerdictLog(metrics, new RecentVerdicts(InstantSource.system()), clock, thread),
            metrics,
            clock);
  }

  /** The instance that the guard uses, as all of a server's scans do. */
  TableSchema schema() {
    return schema;
  }

  Guard guard() {
    return guard;
  }

  /** Teaches the index as a reply of this many rows would. */
  void teach(Scan scan, int rows) {
    Prediction guess = predictor.guess(scan, Encoding.TTB);
    predictor.observe(scan, guess, Encoding.TTB, new ReplySummary(null, rows, 100L * rows));
  }

  Prediction guess(Scan scan) {
    return predictor.guess(scan, Encoding.TTB);
  }

  @Override
  public void close() throws IOException {
    thread.shutdownNow();
    spool.close();
  }
}
