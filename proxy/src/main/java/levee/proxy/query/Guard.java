package levee.proxy.query;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import levee.model.ledger.Admission;
import levee.protocol.sql.Scan;
import levee.proxy.cluster.Catalog;
import levee.proxy.dispatch.PeakWatcher;
import levee.proxy.execute.Slicer;
import levee.proxy.metrics.Metrics;
import levee.proxy.plan.Policy;
import levee.proxy.plan.QuerySettings;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;
import levee.proxy.size.Predictor;
import org.jspecify.annotations.Nullable;

/**
 * Decides on queries.
 *
 * <pre>
 *   query -> reading -> scan -> appraisal -> grant -> Admit
 *               |         |         |          |
 *              Pass       +---------+----------+----> Slice or Refuse
 * </pre>
 *
 * <p>A query whose table and rows are known, and that fits, is decided on the calling thread.
 */
public final class Guard {
  private final Supplier<QuerySettings> settings;
  private final StatementReader reader;
  private final Hearing.Court court;
  private final LongSupplier clock;

  /** The parts of the server that judging a query draws on. */
  public record Sources(
      Catalog catalog,
      Predictor predictor,
      Admission admission,
      PeakWatcher peaks,
      Slicer slicer) {}

  /**
   * Each query is judged by the settings of its moment, but limits stay as they are now.
   *
   * @param heavyBytes a query priced above this is a suspect if its node is lost
   */
  public Guard(
      Supplier<QuerySettings> settings,
      long heavyBytes,
      Sources sources,
      VerdictLog log,
      Metrics metrics,
      LongSupplier clock) {
    Predictor predictor = sources.predictor();
    Admission admission = sources.admission();
    Quarantine suspects = new Quarantine(heavyBytes, settings.get().quarantine(), clock);
    Objections objections = new Objections(settings.get(), predictor, admission, suspects);
    this.settings = settings;
    this.reader = new StatementReader(sources.catalog(), settings.get().sqlLimits());
    this.clock = clock;
    this.court =
        new Hearing.Court(
            new Appraiser(predictor, admission, suspects),
            objections,
            new Judge(objections, admission, sources.slicer()),
            admission,
            new Lessons(predictor, sources.peaks(), suspects, log.journal(), metrics),
            new ResendDetector(clock),
            log);
  }

  /** Fails only if the inquiry is withdrawn. */
  public CompletableFuture<Verdict> decide(Inquiry inquiry) {
    Hearing hearing = new Hearing(court, settings.get(), inquiry, clock.getAsLong());
    Scan known = reader.recognise(inquiry);
    return known != null ? hearing.hear(known) : reader.read(inquiry).thenCompose(hearing::hear);
  }

  /** What {@link #decide} would do in enforce mode, given time to count. Reserves nothing. */
  public CompletableFuture<Explanation> explain(Inquiry inquiry, long deadlineNanos) {
    return reader
        .read(inquiry)
        .thenCompose(
            reading -> {
              if (reading instanceof Reading.Scanning scanning) {
                return explain(inquiry, scanning.scan(), deadlineNanos);
              }
              return completedFuture(
                  reading instanceof Reading.Rejected rejected
                      ? Explanation.ofRejected(rejected.refusal())
                      : Explanation.ofUnpriced());
            });
  }

  private CompletableFuture<Explanation> explain(Inquiry inquiry, Scan scan, long deadlineNanos) {
    Policy policy = settings.get().policy(scan.schema().name(), inquiry.client());
    Refusal early = court.objections().beforeCounting(scan);
    if (early != null) {
      return completedFuture(
          explain(inquiry, court.appraiser().guess(inquiry, scan, policy), early));
    }
    return court
        .appraiser()
        .appraiseClosely(inquiry, scan, policy, deadlineNanos)
        .thenApply(
            appraisal -> explain(inquiry, appraisal, court.judge().dryRun(inquiry, appraisal)));
  }

  private Explanation explain(Inquiry inquiry, Appraisal appraisal, @Nullable Refusal refusal) {
    var available = court.admission().availableBytes();
    if (refusal == null) {
      return Explanation.of(appraisal, available, null, "admit");
    }
    if (refusal.outcome() == RefusalReason.MEMORY_BUSY
        || refusal.outcome() == RefusalReason.WORKERS_BUSY) {
      return Explanation.of(appraisal, available, refusal, "wait");
    }
    Refusal standing =
        court.judge().unlessSliced(inquiry, appraisal.scan(), appraisal.policy(), refusal);
    return standing == null
        ? Explanation.of(appraisal, available, refusal, "slice")
        : Explanation.of(appraisal, available, standing, "refuse");
  }
}
