package levee.proxy.query;

import com.fasterxml.jackson.databind.node.TextNode;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import levee.proxy.execute.Execution;
import levee.proxy.metrics.Metrics;
import levee.proxy.plan.Plan;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts every verdict, and keeps each refusal under an id that the client's error carries too. */
public final class VerdictLog {
  private static final Logger LOG = LoggerFactory.getLogger(VerdictLog.class);
  private static final int LINES_PER_SECOND = 20;
  private static final double[] SECONDS = {0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2, 5, 15, 60};

  private final Metrics.Family<Metrics.Counter> verdicts;
  private final Metrics.Counter admitted;
  private final Metrics.Counter repeats;
  private final Metrics.Histogram waits;
  private final Metrics.Histogram latencies;
  private final RecentVerdicts recent;
  private final Digests digests;
  private final LongSupplier clock;
  private final Executor writer;
  private long secondStartNanos;
  private int linesThisSecond;
  private long unlogged;

  /** Lines are written on the executor, since a full pipe would block an event loop. */
  public VerdictLog(
      Metrics metrics,
      RecentVerdicts recent,
      Digests digests,
      LongSupplier clock,
      Executor writer) {
    this.recent = recent;
    this.digests = digests;
    this.verdicts =
        metrics.counters(
            "levee_verdicts_total",
            "SELECTs admitted or sliced, and requests of any kind refused.",
            "verdict",
            "reason");
    this.admitted = verdicts.labels("admit", "fits");
    this.repeats =
        metrics.counter(
            "levee_repeats_total", "Refusals of a query that its client had just been refused.");
    this.waits =
        metrics.histogram(
            "levee_query_wait_seconds",
            "Time that admitted SELECTs were counted and queued.",
            SECONDS);
    this.latencies =
        metrics.histogram(
            "levee_query_seconds",
            "Time from an admitted SELECT to the end of its reply.",
            SECONDS);
    this.clock = clock;
    this.writer = writer;
    this.secondStartNanos = clock.getAsLong();
    for (RefusalReason reason : RefusalReason.values()) {
      verdicts.labels("refuse", reason.label());
    }
  }

  /** Counts the plan by which a query was answered. */
  void carriedOut(Plan plan, String table, Origin origin) {
    if (plan instanceof Plan.Sliced sliced) {
      countSliced("slice", sliced, table, origin);
    } else {
      admitted.increment();
    }
  }

  /** Counts the plan that enforce mode would have had. */
  void observed(Plan plan, String table, Origin origin) {
    if (plan instanceof Plan.Refuse refuse) {
      wouldRefuse(refuse.refusal().about(table), origin);
    } else if (plan instanceof Plan.Sliced sliced) {
      countSliced("would_slice", sliced, table, origin);
    } else {
      admitted.increment();
    }
  }

  /** The cause's advice is not for a query that is answered. */
  private void countSliced(String verdict, Plan.Sliced plan, String table, Origin origin) {
    RefusalReason cause = plan.cause().reason();
    verdicts.labels(verdict, cause.label()).increment();
    recent.sliced(verdict, origin, Refusal.of(cause, "run in slices").about(table));
  }

  void answered(Execution.Answer answer, String table, Origin origin, long startNanos) {
    latencies.observe((double) (clock.getAsLong() - startNanos) / 1e9);
    if (answer.plan() instanceof Plan.Whole) {
      // A query can join another that has its turn and is still opening a connection.
      waits.observe((double) Math.max(0, answer.sentNanos() - startNanos) / 1e9);
      if (answer.summary().error() == null) {
        recent.answered(origin, table, answer.summary().rows());
      }
    }
  }

  /** Call it once for each statement, however it ends. */
  void ended(Origin origin, @Nullable String table, long rows, long bytes, long startNanos) {
    digests.onCall(origin, table, rows, bytes, clock.getAsLong() - startNanos);
  }

  /** Returns the id that the client's error is to carry. */
  public String refused(Refusal refusal, Origin origin) {
    digests.onRefusal(origin, refusal.table(), false);
    return record("refuse", refusal, origin);
  }

  /** A client's automatic resend is neither a new verdict nor a new line. */
  void refusedAgain(Refusal refusal, Origin origin) {
    digests.onRefusal(origin, refusal.table(), false);
    repeats.increment();
  }

  /** In observe mode, where the request is relayed all the same. */
  public void wouldRefuse(Refusal refusal, Origin origin) {
    digests.onRefusal(origin, refusal.table(), true);
    record("would_refuse", refusal, origin);
  }

  private String record(String verdict, Refusal refusal, Origin origin) {
    verdicts.labels(verdict, refusal.reason().label()).increment();
    RecentVerdicts.Entry entry = recent.refused(verdict, origin, refusal);
    long skipped = takeLine();
    if (skipped >= 0) {
      writer.execute(() -> LOG.info(line(entry, skipped)));
    }
    return Objects.requireNonNull(entry.id());
  }

  /** A statement's message is left out, since the range in it comes from the literals. */
  static String line(RecentVerdicts.Entry entry, long skipped) {
    String what =
        entry.form() == null
            ? "message=" + new TextNode(entry.message())
            : "predicted_bytes=%s available_bytes=%s form_id=%s form=%s"
                .formatted(
                    Objects.toString(entry.predictedBytes(), "unknown"),
                    Objects.toString(entry.availableBytes(), "unknown"),
                    entry.formId(),
                    new TextNode(entry.form()));
    return "verdict=%s id=%s reason=%s client=%s table=%s unlogged=%s %s"
        .formatted(
            entry.verdict(),
            entry.id(),
            entry.reason(),
            entry.client(),
            new TextNode(Objects.toString(entry.table(), "")),
            skipped,
            what);
  }

  /** Returns how many lines were left out since the last one, or -1 if this one is too. */
  private synchronized long takeLine() {
    long now = clock.getAsLong();
    if (now - secondStartNanos >= TimeUnit.SECONDS.toNanos(1)) {
      secondStartNanos = now;
      linesThisSecond = 0;
    }
    if (linesThisSecond == LINES_PER_SECOND) {
      unlogged++;
      return -1;
    }
    linesThisSecond++;
    long skipped = unlogged;
    unlogged = 0;
    return skipped;
  }
}
