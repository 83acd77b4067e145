package levee.proxy.guard;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import levee.model.ledger.Admission;
import levee.model.ledger.Claim;
import levee.model.ledger.Grant;
import levee.protocol.sql.Scan;
import levee.proxy.catalog.Catalog;
import levee.proxy.learn.PeakWatcher;
import levee.proxy.metrics.Metrics;
import levee.proxy.predict.Predictor;
import levee.proxy.verdict.Outcome;
import levee.proxy.verdict.Refusal;
import levee.proxy.verdict.VerdictLog;
import org.jspecify.annotations.Nullable;

/**
 * Decides on queries.
 *
 * <pre>
 *   query -> reading -> scan -> appraisal -> grant -> Admit
 *               |         |         |          |
 *              Pass       +---------+----------+----> Refuse
 * </pre>
 *
 * <p>A query whose table and rows are known, and that fits, is decided on the calling thread.
 */
public final class Guard {
  private final GuardSettings settings;
  private final StatementReader reader;
  private final Appraiser appraiser;
  private final Objections objections;
  private final Lessons lessons;
  private final Repeats repeats;
  private final Admission admission;
  private final VerdictLog log;
  private final LongSupplier clock;

  /** The parts of the server that judging a query draws on. */
  public record Sources(
      Catalog catalog, Predictor predictor, Admission admission, PeakWatcher peaks) {}

  /** A query is heavy, and so suspect if its node is lost, if priced above {@code heavyBytes}. */
  public Guard(
      GuardSettings settings,
      long heavyBytes,
      Sources sources,
      VerdictLog log,
      Metrics metrics,
      LongSupplier clock) {
    Suspects suspects = new Suspects(heavyBytes, settings.quarantine(), clock);
    this.settings = settings;
    this.admission = sources.admission();
    this.reader = new StatementReader(sources.catalog(), settings.sqlLimits());
    this.appraiser = new Appraiser(settings, sources.predictor(), admission, suspects);
    this.objections = new Objections(settings, sources.predictor(), admission, suspects);
    this.lessons = new Lessons(sources.predictor(), sources.peaks(), suspects, metrics);
    this.repeats = new Repeats(clock);
    this.log = log;
    this.clock = clock;
  }

  /** Fails only if the inquiry is withdrawn. */
  public CompletableFuture<Verdict> decide(Inquiry inquiry) {
    long now = clock.getAsLong();
    String repeated = repeats.onQuery(inquiry.client(), inquiry.query(), now);
    // A repeat is judged afresh, since the answer may have changed, but it does not wait again.
    long deadline = repeated == null ? now + settings.maxWait().toNanos() : now;
    Hearing hearing = new Hearing(inquiry, deadline, repeated);
    return reader
        .read(inquiry.query(), inquiry.preferredNode())
        .thenCompose(settings.observing() ? hearing::observe : hearing::enforce);
  }

  /** What {@link #decide} would do in enforce mode, given time to count. Reserves nothing. */
  public CompletableFuture<Explanation> explain(Inquiry inquiry, long deadlineNanos) {
    return reader
        .read(inquiry.query(), inquiry.preferredNode())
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
    Refusal early = objections.beforeCounting(scan);
    if (early != null) {
      return completedFuture(
          Explanation.of(
              appraiser.guess(inquiry, scan), admission.availableBytes(), early, "refuse"));
    }
    return appraiser
        .appraiseClosely(inquiry, scan, deadlineNanos)
        .thenApply(
            appraisal -> {
              Refusal refusal = dryRun(inquiry, appraisal);
              return Explanation.of(
                  appraisal, admission.availableBytes(), refusal, verdict(refusal));
            });
  }

  private static String verdict(@Nullable Refusal refusal) {
    if (refusal == null) {
      return "admit";
    }
    Outcome outcome = refusal.outcome();
    return outcome == Outcome.MEMORY_BUSY || outcome == Outcome.WORKERS_BUSY ? "wait" : "refuse";
  }

  /** What stands against a query at this moment, if anything. */
  private @Nullable Refusal dryRun(Inquiry inquiry, Appraisal appraisal) {
    Refusal refusal = objections.beforeAdmission(appraisal);
    if (refusal != null) {
      return refusal;
    }
    Claim claim = appraisal.claim(inquiry.client(), inquiry.preferredNode(), clock.getAsLong());
    Grant.Denied denied = admission.preview(claim).obstacle();
    return denied == null ? null : objections.denied(appraisal, denied);
  }

  /** The steps of one decision. */
  private final class Hearing {
    private final Inquiry inquiry;
    private final long deadlineNanos;
    private final @Nullable String repeatedId;

    Hearing(Inquiry inquiry, long deadlineNanos, @Nullable String repeatedId) {
      this.inquiry = inquiry;
      this.deadlineNanos = deadlineNanos;
      this.repeatedId = repeatedId;
    }

    CompletableFuture<Verdict> enforce(Reading reading) {
      if (reading instanceof Reading.Harmless harmless) {
        return completedFuture(harmless.verdict());
      } else if (reading instanceof Reading.Rejected rejected) {
        return completedFuture(refuse(rejected.refusal()));
      }
      Scan scan = ((Reading.Scanning) reading).scan();
      Refusal refusal = objections.beforeCounting(scan);
      return refusal != null
          ? completedFuture(refuse(refusal))
          : appraiser.appraise(inquiry, scan, deadlineNanos).thenCompose(this::admit);
    }

    private CompletableFuture<Verdict> admit(Appraisal appraisal) {
      Refusal refusal = objections.beforeAdmission(appraisal);
      if (refusal != null) {
        return completedFuture(refuse(refusal));
      }
      Claim claim = appraisal.claim(inquiry.client(), inquiry.preferredNode(), deadlineNanos);
      return inquiry
          .waitFor(admission.request(claim))
          .thenApply(
              grant -> {
                if (grant instanceof Grant.Granted granted) {
                  log.admitted();
                  return new Verdict.Admit(new Ticket(appraisal, granted.reservation(), lessons));
                }
                return refuse(objections.denied(appraisal, (Grant.Denied) grant));
              });
    }

    private Verdict refuse(Refusal refusal) {
      String id = repeatedId;
      if (id == null) {
        id = log.refused(refusal, inquiry.client());
        repeats.onRefused(inquiry.client(), inquiry.query(), id);
      } else {
        log.refusedAgain();
      }
      return new Verdict.Refuse(refusal.toError(id));
    }

    /** Lets the query go as it is, charged like any other, and judges it on the side. */
    CompletableFuture<Verdict> observe(Reading reading) {
      if (reading instanceof Reading.Harmless harmless) {
        return completedFuture(harmless.verdict());
      } else if (reading instanceof Reading.Rejected rejected) {
        record(rejected.refusal());
        return completedFuture(new Verdict.Pass(null, null));
      }
      Scan scan = ((Reading.Scanning) reading).scan();
      Refusal early = objections.beforeCounting(scan);
      if (early != null) {
        record(early);
      } else {
        var unused =
            appraiser
                .appraise(inquiry, scan, deadlineNanos)
                .thenAccept(appraisal -> record(dryRun(inquiry, appraisal)));
      }
      int node = inquiry.preferredNode();
      if (node == Claim.ANY_NODE) {
        return completedFuture(new Verdict.Pass(scan.select(), null));
      }
      Appraisal sent = appraiser.guess(inquiry, scan);
      return completedFuture(
          new Verdict.Admit(
              new Ticket(
                  sent,
                  admission.charge(sent.claim(inquiry.client(), node, deadlineNanos), node),
                  lessons)));
    }

    private void record(@Nullable Refusal refusal) {
      if (refusal == null) {
        log.admitted();
      } else {
        log.wouldRefuse(refusal, inquiry.client());
      }
    }
  }
}
