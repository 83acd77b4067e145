package levee.proxy.size;

import com.google.protobuf.ByteString;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import levee.model.cost.Price;
import levee.model.ledger.Admission;
import levee.model.ledger.Claim;
import levee.protocol.result.Result;
import levee.protocol.schema.Quantum;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.sql.Scan;

/** Sizes, prices and sends the predictor's own queries. Results arrive on the counting thread. */
final class CountSender {
  /** A count leaves the rest of what is admissible to the clients' small queries. */
  private static final double SHARE_OF_ROOM = 0.9;

  /** Counts end in milliseconds, so waiting for others pays. At this size two run at once. */
  private static final double SHARE_AMONG_COUNTS = 0.35;

  /** Half of what admission takes for a small query by default, so that it never queues long. */
  private static final long SMALL_BYTES = 16_000_000;

  /** More would take seconds, and could meet Riak's timeout. */
  private static final long MAX_ROWS = 200_000;

  private static final long WAIT_NANOS = Duration.ofMillis(500).toNanos();

  private final Estimator estimator;
  private final Admission admission;
  private final CountQueries queries;
  private final Executor thread;
  private final LongSupplier nanos;
  private final InstantSource wall;
  private final LongAdder sent = new LongAdder();

  CountSender(
      Estimator estimator,
      Admission admission,
      CountQueries queries,
      Executor thread,
      LongSupplier nanos,
      InstantSource wall) {
    this.estimator = estimator;
    this.admission = admission;
    this.queries = queries;
    this.thread = thread;
    this.nanos = nanos;
    this.wall = wall;
  }

  long nanos() {
    return nanos.getAsLong();
  }

  long nowMs() {
    return wall.millis();
  }

  long queriesRun() {
    return sent.sum();
  }

  /** The rows that one count may match: all there is room for, and few if a query is in the way. */
  long safeRows(IndexedScan subject, SizeRequest request) {
    long roomBytes =
        (long) (SHARE_OF_ROOM * (double) admission.admissibleBytes(request.threshold()));
    if (roomBytes > SMALL_BYTES) {
      long rows = rowsWithin(subject, roomBytes);
      Claim claim =
          new Claim(
              price(subject, rows, 1, true),
              this,
              request.priority(),
              request.threshold(),
              Claim.ANY_NODE,
              nanos());
      if (admission.preview(claim).obstacle() == null) {
        return rows;
      }
    }
    long ceiling = (long) (SHARE_OF_ROOM * (double) admission.ceilingBytes(request.threshold()));
    long amongCounts =
        (long)
            (SHARE_AMONG_COUNTS
                * (double) admission.admissibleAfterCountsBytes(request.threshold()));
    return rowsWithin(subject, Math.max(amongCounts, Math.min(SMALL_BYTES, ceiling)));
  }

  /** The rows that one count may match on a node at rest. */
  long mostRows(IndexedScan subject, SizeRequest request) {
    return rowsWithin(subject, admission.ceilingBytes(request.threshold()));
  }

  private long rowsWithin(IndexedScan subject, long bytes) {
    long fits = 0;
    for (long step = Long.highestOneBit(MAX_ROWS); step > fits / 64; step /= 2) {
      if (fits + step <= MAX_ROWS && price(subject, fits + step, 1, true).bytes() <= bytes) {
        fits += step;
      }
    }
    return fits;
  }

  /** Runs a count, or else a fetch of whole rows, that matches at most {@code maxRows}. */
  CompletableFuture<Result> run(
      IndexedScan subject,
      SizeRequest request,
      ByteString sql,
      TimeRange window,
      long maxRows,
      boolean count) {
    Scan scan = subject.isPartition() ? subject.scan() : subject.scan().over(window);
    long quanta = scan.quanta();
    return queries
        .run(
            sql,
            scan,
            price(subject, maxRows, quanta, count),
            request.caller().until(nanos() + WAIT_NANOS),
            result -> {
              sent.increment();
              return price(subject, matched(result, count, maxRows), quanta, count);
            })
        .whenCompleteAsync((result, failure) -> {}, thread);
  }

  private static long matched(Result result, boolean count, long otherwise) {
    if (!count) {
      return result.rows().size();
    }
    return result.rows().stream()
        .flatMap(row -> row.stream().limit(1))
        .map(cell -> cell instanceof Value.Int rows ? Math.max(0, rows.value()) : otherwise)
        .findFirst()
        .orElse(otherwise);
  }

  private Price price(IndexedScan subject, long rows, long quanta, boolean count) {
    Quantum quantum = subject.scan().schema().quantum();
    double plausible = subject.series().outlook(nowMs()).plausibleRowsPerMs();
    long perQuantum = quantum == null ? rows : (long) (plausible * (double) quantum.widthMs() + 1);
    return estimator.price(Workloads.own(subject, rows, perQuantum, quanta, count));
  }
}
