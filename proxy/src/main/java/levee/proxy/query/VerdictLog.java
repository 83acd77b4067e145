package levee.proxy.query;

import com.fasterxml.jackson.databind.node.TextNode;
import java.util.HexFormat;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import levee.proxy.metrics.Metrics;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts every verdict, and logs each refusal under an id that the client's error carries too. */
public final class VerdictLog {
  private static final Logger LOG = LoggerFactory.getLogger(VerdictLog.class);
  private static final int LINES_PER_SECOND = 20;
  private static final int MAX_NAME = 200;

  private final Metrics.Family<Metrics.Counter> verdicts;
  private final Metrics.Counter admitted;
  private final Metrics.Counter repeats;
  private final RecentVerdicts journal;
  private final LongSupplier clock;
  private final Executor writer;
  private long secondStartNanos;
  private int linesThisSecond;
  private long unlogged;

  /** Lines are written on the executor, since a full pipe would block an event loop. */
  public VerdictLog(Metrics metrics, RecentVerdicts journal, LongSupplier clock, Executor writer) {
    this.journal = journal;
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
    this.clock = clock;
    this.writer = writer;
    this.secondStartNanos = clock.getAsLong();
    for (RefusalReason outcome : RefusalReason.values()) {
      verdicts.labels("refuse", outcome.label());
    }
  }

  public RecentVerdicts journal() {
    return journal;
  }

  public void admitted() {
    admitted.increment();
  }

  public void sliced(Refusal instead, Origin origin) {
    count("slice", instead, origin, null);
  }

  /** In observe mode. */
  public void wouldSlice(Refusal instead, Origin origin) {
    count("would_slice", instead, origin, null);
  }

  /** Returns the id that the client's error is to carry. */
  public String refused(Refusal refusal, Origin origin) {
    return record("refuse", refusal, origin);
  }

  /** A client's automatic resend is neither a new verdict nor a new line. */
  public void refusedAgain() {
    repeats.increment();
  }

  /** In observe mode, where the request is relayed all the same. */
  public void wouldRefuse(Refusal refusal, Origin origin) {
    record("would_refuse", refusal, origin);
  }

  private void count(String verdict, Refusal refusal, Origin origin, @Nullable String id) {
    verdicts.labels(verdict, refusal.outcome().label()).increment();
    journal.objected(verdict, origin, refusal, id);
  }

  private String record(String verdict, Refusal refusal, Origin origin) {
    String id = HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt());
    count(verdict, refusal, origin, id);
    long skipped = takeLine();
    if (skipped >= 0) {
      String table = refusal.table() == null ? "" : refusal.table();
      writer.execute(
          () ->
              LOG.info(
                  "verdict={} id={} reason={} client={} table={} unlogged={} message={}",
                  verdict,
                  id,
                  refusal.outcome().label(),
                  origin.client().getHostAddress(),
                  new TextNode(table.substring(0, Math.min(table.length(), MAX_NAME))),
                  skipped,
                  new TextNode(refusal.text())));
    }
    return id;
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
