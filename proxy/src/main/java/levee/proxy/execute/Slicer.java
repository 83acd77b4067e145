package levee.proxy.execute;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.LongSupplier;
import levee.model.ledger.Admission;
import levee.model.ledger.Priority;
import levee.protocol.merge.SlicePlan;
import levee.protocol.sql.Scan;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.RiakError;
import levee.proxy.cluster.NodeConnections;
import levee.proxy.metrics.Metrics;
import levee.proxy.size.Predictor;

/** Answers a SELECT that is too large for a node by asking it in slices of time. Thread-safe. */
public final class Slicer {
  /** What Riak takes to find a quantum empty. */
  private static final Duration EMPTY_QUANTUM = Duration.ofNanos(200_000);

  /** On whose behalf the slices are admitted. */
  public record Client(Object id, Priority priority, double threshold) {}

  private final SliceSettings settings;
  private final Spool spool;
  private final SliceJob.Shared shared;
  private final Semaphore places;

  /** The clock is that of the admission. */
  public Slicer(
      SliceSettings settings,
      Spool spool,
      Admission admission,
      Predictor predictor,
      LongSupplier nanoClock,
      Metrics metrics) {
    this.settings = settings;
    this.spool = spool;
    this.places = new Semaphore(settings.maxQueries());
    var slices = metrics.counter("levee_slices_total", "Slices sent to nodes.");
    this.shared = new SliceJob.Shared(settings, admission, predictor, nanoClock, slices::increment);
    metrics.gauge("levee_sliced_queries", "Sliced queries under way.", this::running);
    metrics.gauge(
        "levee_spool_bytes", "Disk that spooled replies take.", () -> (double) spool.usedBytes());
  }

  private int running() {
    return settings.maxQueries() - places.availablePermits();
  }

  /**
   * Why a scan cannot be sliced, as a clause that is fit for a client.
   *
   * @param covered whether its query has a cover context
   */
  public Optional<String> obstacle(Scan scan, boolean covered) {
    if (covered) {
      return Optional.of("it has a cover context");
    }
    return SlicePlan.obstacle(scan, settings.mergeBytes()).or(() -> tooLong(scan));
  }

  private Optional<String> tooLong(Scan scan) {
    SlicePlan plan = new SlicePlan(scan, settings.mergeBytes());
    long quanta = plan.quantum().subqueries(plan.range());
    return plan.mayStopEarly() || quanta <= settings.deadline().dividedBy(EMPTY_QUANTUM)
        ? Optional.empty()
        : Optional.of("its " + quanta + " quanta cannot be read within slicing.deadline");
  }

  /**
   * Runs a scan that has no {@link #obstacle}. Call it on the link's loop, where the future
   * completes with the whole result or with an error; until then the link is the slicer's. Cancel
   * it when the client leaves: the slice under way is the last.
   */
  public CompletableFuture<SpooledReply> run(
      NodeConnections link, Scan scan, Encoding encoding, Client client) {
    SlicePlan plan = new SlicePlan(scan, settings.mergeBytes());
    ResultBuilder draft = new ResultBuilder(spool, encoding, plan::merger);
    if (!places.tryAcquire()) {
      String text =
          "levee: the query needs slicing, and slicing.max_queries are running; retry later";
      // An empty draft has no file, so this does not block.
      return CompletableFuture.completedFuture(
          draft.abandon(new RiakError(RiakError.RESULT_TOO_BIG, text)));
    }
    SliceJob job = new SliceJob(shared, link, plan, new Assembly(link, spool, draft), client);
    var unused = job.ended().thenRun(places::release);
    return job.start();
  }
}
