package levee.proxy.execute;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.buffer.ByteBuf;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import levee.model.ledger.Grant;
import levee.model.ledger.Reason;
import levee.protocol.merge.SlicePlan;
import levee.protocol.sql.Scan;
import levee.protocol.sql.SqlWriter;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.RiakError;
import levee.proxy.dispatch.Caller;
import levee.proxy.dispatch.Dispatch;
import levee.proxy.dispatch.PricedQuery;
import levee.proxy.plan.Prediction;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;
import levee.proxy.plan.RefusedException;
import levee.proxy.size.SizeRequest;

/**
 * One sliced query, on its caller's event loop. Each turn takes the next range of time:
 *
 * <pre>
 * price it -> dispatch it -> merge it -> rest -> next range
 *    |            |
 *    +------------+--> too large: narrow it; busy or lost: wait; then the turn again
 * </pre>
 *
 * <p>The deadline and a client's leaving are noticed between turns, never during a slice: Riak
 * would work on anyway, and its reply is what frees the reservation.
 */
final class SlicedExecution {
  private static final int MAX_TRIES = 4;
  private static final long WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** What a turn gives in place of a pause when no other is to follow. */
  private static final long DONE = -1;

  /** A range, priced against a limit. */
  private record Slice(Scan scan, long limitBytes, Prediction prediction) {}

  private final QueryExecutor shared;
  private final Scan whole;
  private final Refusal ifQuarantined;
  private final SlicePlan plan;
  private final ResultFeed feed;
  private final SliceRanges ranges;
  private final SliceSize size;
  private final CompletableFuture<Void> walked = new CompletableFuture<>();
  private Caller caller;
  private Retries retries;
  private int failuresInARow;

  SlicedExecution(
      QueryExecutor shared, Scan whole, Encoding encoding, Caller caller, Refusal ifQuarantined) {
    this.shared = shared;
    this.whole = whole;
    this.ifQuarantined = ifQuarantined;
    this.caller = caller.until(shared.clock.getAsLong() + shared.slicing.deadline().toNanos());
    plan = new SlicePlan(whole, shared.slicing.mergeBytes());
    feed =
        new ResultFeed(
            shared.spool, new ResultBuilder(shared.spool, encoding, plan::merger), caller.loop());
    ranges = new SliceRanges(plan.range(), plan.quantum(), plan.latestFirst());
    size = new SliceSize(shared.slicing.sliceBytes());
    retries = shared.forwarder.retries(caller.connections(), Resend.SAFE);
  }

  CompletableFuture<SpooledReply> run() {
    if (!shared.slicedPlaces.tryAcquire()) {
      String text = "the query needs slicing, and slicing.max_queries are running. Retry in 5 s.";
      return failedFuture(new RefusedException(RefusalReason.SLICING_BUSY, text));
    }
    turnAfter(0);
    return walked
        .thenCompose(done -> feed.finish())
        .whenComplete(
            (reply, failure) -> {
              shared.slicedPlaces.release();
              feed.discard();
            });
  }

  /** Each turn starts a chain of its own, so that a long query holds only the present one. */
  private void turnAfter(long pauseNanos) {
    CompletableFuture<Boolean> due = new CompletableFuture<>();
    var unused =
        due.thenCompose(now -> turn())
            .whenComplete(
                (nextPauseNanos, failure) -> {
                  if (failure != null) {
                    walked.completeExceptionally(failure);
                  } else if (nextPauseNanos == DONE) {
                    walked.complete(null);
                  } else {
                    turnAfter(nextPauseNanos);
                  }
                });
    var unusedToo = caller.loop().schedule(() -> due.complete(true), pauseNanos, NANOSECONDS);
  }

  /** Completes with the pause before the next turn. */
  private CompletableFuture<Long> turn() {
    if (caller.hasLeft()) {
      throw new CancellationException();
    }
    if (shared.clock.getAsLong() - caller.deadlineNanos() >= 0) {
      throw givenUp("it was not finished within slicing.deadline; ask for a shorter range");
    }
    long roomBytes = shared.admission.admissibleBytes(caller.threshold());
    return price(plan.slice(ranges.current()), size.limitBytes(roomBytes));
  }

  private CompletableFuture<Long> price(Scan slice, long limitBytes) {
    SizeRequest request = new SizeRequest(briefly(), limitBytes, Long.MAX_VALUE);
    return caller
        .resume(shared.predictor.predict(slice, Encoding.TTB, request))
        .thenCompose(prediction -> onPriced(new Slice(slice, limitBytes, prediction)));
  }

  private CompletableFuture<Long> onPriced(Slice slice) {
    Prediction prediction = slice.prediction();
    if (prediction.failure() != null) {
      return completedFuture(retry(prediction.failure().refusal().text()));
    }
    if (prediction.basis() == Prediction.Basis.COUNTING) {
      return completedFuture(RETRY_NANOS);
    }
    if (SliceSize.shouldNarrow(prediction, slice.limitBytes())
        && ranges.narrow(SliceSize.narrowing(prediction, slice.limitBytes()))) {
      return completedFuture(0L);
    }
    if (prediction.basis() != Prediction.Basis.AT_LEAST) {
      return send(slice);
    }
    long ceilingBytes = shared.admission.ceilingBytes(caller.threshold());
    if (slice.limitBytes() >= ceilingBytes) {
      throw givenUp("one millisecond of its range holds more rows than fit in a node's memory");
    }
    // One millisecond cannot be cut, so it may take all that a node has.
    return price(slice.scan(), ceilingBytes);
  }

  private CompletableFuture<Long> send(Slice slice) {
    Scan scan = slice.scan();
    Supplier<ByteBuf> frame =
        PricedQuery.frameOf(Encoding.TTB, SqlWriter.select(scan, scan.range()));
    PricedQuery query =
        new PricedQuery(
            () -> {
              shared.slicesSent.increment();
              return frame.get();
            },
            whole,
            slice.prediction().price(),
            PricedQuery.footprintOf(scan, false),
            reply -> shared.feedback.onReply(scan, slice.prediction(), Encoding.TTB, reply));
    return shared
        .dispatcher
        .send(query, briefly(), feed)
        .thenCompose(dispatch -> onDispatched(dispatch, slice));
  }

  private CompletableFuture<Long> onDispatched(Dispatch dispatch, Slice slice) {
    if (dispatch instanceof Dispatch.Replied replied) {
      return feed.endPart().thenApply(satisfied -> onReply(replied, satisfied, slice));
    }
    if (dispatch instanceof Dispatch.Lost lost) {
      return feed.dropPart().thenCompose(clean -> onLost(lost, clean));
    }
    if (dispatch instanceof Dispatch.Denied denied) {
      return completedFuture(onDenied(denied.denial()));
    }
    throw new RefusedException(ifQuarantined);
  }

  private long onDenied(Grant.Denied denial) {
    if (denial.reason() == Reason.NO_NODE) {
      return retry(denial.detail());
    }
    if (denial.reason().temporary()) {
      return RETRY_NANOS;
    }
    if (!ranges.narrow(0.5)) {
      throw givenUp("even its smallest slice is refused: " + denial.detail());
    }
    return 0;
  }

  private CompletableFuture<Long> onLost(Dispatch.Lost lost, boolean clean) {
    if (!clean && !lost.suspect()) {
      // Its first rows are merged already, so asking again would double them.
      throw givenUp("a slice broke off: " + lost.failure().getMessage());
    }
    return retries
        .nextNode(lost)
        .thenApply(
            node -> {
              caller = caller.preferring(node);
              return 0L;
            });
  }

  private long onReply(Dispatch.Replied replied, boolean satisfied, Slice slice) {
    RiakError error = replied.summary().error();
    if (error != null) {
      return onError(error, slice);
    }
    failuresInARow = 0;
    retries = shared.forwarder.retries(caller.connections(), Resend.SAFE);
    ranges.pass(SliceSize.growth(slice.prediction(), slice.limitBytes(), replied.tookNanos()));
    long restNanos = (long) (shared.slicing.rest() * (double) replied.tookNanos());
    long leftNanos = Math.max(0, caller.deadlineNanos() - shared.clock.getAsLong());
    return ranges.done() || satisfied ? DONE : Math.min(restNanos, leftNanos);
  }

  private long onError(RiakError error, Slice slice) {
    int code = error.code();
    if (code == RiakError.RESULT_TOO_BIG && ranges.narrow(0.5)) {
      size.onRejected(slice.prediction().price().bytes());
      return 0;
    }
    if (code == RiakError.TOO_MANY_QUANTA && ranges.narrow(0.5)) {
      ranges.stayNarrow();
      return 0;
    }
    if (code == RiakError.TIMEOUT
        || (code == RiakError.SUBMIT && error.message().equals("overload"))) {
      ranges.narrow(0.5);
      return retry("the node answered with error " + code);
    }
    // The query's own fault, such as a division by zero: the whole would have met it too.
    return DONE;
  }

  private long retry(String cause) {
    if (++failuresInARow == MAX_TRIES) {
      throw givenUp("a slice failed " + MAX_TRIES + " times: " + cause);
    }
    return RETRY_NANOS << failuresInARow;
  }

  private static RefusedException givenUp(String cause) {
    return new RefusedException(
        RefusalReason.SLICE_FAILED, "the sliced query was given up: " + cause);
  }

  /** No wait is long, so that each turn sees the headroom anew. */
  private Caller briefly() {
    long nowNanos = shared.clock.getAsLong();
    return caller.until(nowNanos + Math.min(WAIT_NANOS, caller.deadlineNanos() - nowNanos));
  }
}
