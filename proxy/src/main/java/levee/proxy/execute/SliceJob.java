package levee.proxy.execute;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import levee.model.ledger.Admission;
import levee.model.ledger.Claim;
import levee.model.ledger.Ending;
import levee.model.ledger.Footprint;
import levee.model.ledger.Grant;
import levee.model.ledger.Reason;
import levee.model.ledger.Reservation;
import levee.protocol.merge.SlicePlan;
import levee.protocol.sql.Scan;
import levee.protocol.sql.SqlWriter;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.ReplySummary;
import levee.protocol.wire.RiakError;
import levee.proxy.cluster.Failures;
import levee.proxy.cluster.NodeConnections;
import levee.proxy.cluster.NodeException;
import levee.proxy.cluster.Topology;
import levee.proxy.plan.Prediction;
import levee.proxy.size.Asker;
import levee.proxy.size.Predictor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One sliced query, on its link's event loop. Each turn takes the next window of time:
 *
 * <pre>
 * price it -> admit it -> ask it -> merge it -> rest -> next window
 *    |           |          |
 *    +-----------+----------+--> too large: narrow it; busy or lost: wait; then the turn again
 * </pre>
 *
 * <p>The deadline and a client's leaving are noticed between steps, never during a slice: Riak
 * would work on anyway, and its reply is what frees the reservation and the link.
 */
final class SliceJob {
  private static final Logger LOG = LoggerFactory.getLogger(SliceJob.class);

  private static final int MAX_TRIES = 4;
  private static final long WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** What all sliced queries share. */
  record Shared(
      SliceSettings settings,
      Admission admission,
      Predictor predictor,
      LongSupplier clock,
      Runnable onSlice) {}

  /** A window, priced against a limit. */
  private record Slice(Scan scan, long limitBytes, Prediction prediction) {}

  private final Shared shared;
  private final NodeConnections link;
  private final SlicePlan plan;
  private final Assembly assembly;
  private final Slicer.Client client;
  private final SliceRanges windows;
  private final SliceSize size;
  private final long deadlineNanos;
  private final CompletableFuture<SpooledReply> result = new CompletableFuture<>();
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private int failuresInARow;
  private boolean ending;

  SliceJob(
      Shared shared,
      NodeConnections link,
      SlicePlan plan,
      Assembly assembly,
      Slicer.Client client) {
    this.shared = shared;
    this.link = link;
    this.plan = plan;
    this.assembly = assembly;
    this.client = client;
    this.windows = new SliceRanges(plan.range(), plan.quantum(), plan.latestFirst());
    this.deadlineNanos = now() + shared.settings().deadline().toNanos();
    this.size = new SliceSize(shared.settings().sliceBytes());
  }

  CompletableFuture<SpooledReply> start() {
    turnAfter(0);
    return result;
  }

  /** Completes when the job has stopped, which for a cancelled one is later than its result. */
  CompletableFuture<Void> ended() {
    return ended;
  }

  private void turn() {
    if (stopped()) {
      return;
    }
    long roomBytes = shared.admission().admissibleBytes(client.threshold());
    price(plan.slice(windows.current()), size.limitBytes(roomBytes));
  }

  private void price(Scan slice, long limitBytes) {
    Asker asker =
        new Asker(
            client.id(),
            client.priority(),
            client.threshold(),
            waitUntil(),
            limitBytes,
            Long.MAX_VALUE);
    then(
        shared.predictor().predict(slice, Encoding.TTB, asker),
        prediction -> onPriced(new Slice(slice, limitBytes, prediction)));
  }

  private void onPriced(Slice slice) {
    if (stopped()) {
      return;
    }
    Prediction prediction = slice.prediction();
    long ceilingBytes = shared.admission().ceilingBytes(client.threshold());
    if (prediction.failure() != null) {
      retry(Failures.describe(prediction.failure()));
    } else if (prediction.basis() == Prediction.Basis.COUNTING) {
      turnAfter(RETRY_NANOS);
    } else if (SliceSize.shouldNarrow(prediction, slice.limitBytes())
        && windows.narrow(SliceSize.narrowing(prediction, slice.limitBytes()))) {
      turnAfter(0);
    } else if (prediction.basis() != Prediction.Basis.AT_LEAST) {
      admit(slice);
    } else if (slice.limitBytes() < ceilingBytes) {
      // One millisecond cannot be cut, so it may take all that a node has.
      price(slice.scan(), ceilingBytes);
    } else {
      fail("one millisecond of its range holds more rows than fit in a node's memory");
    }
  }

  private void admit(Slice slice) {
    Claim claim =
        new Claim(
            slice.prediction().price(),
            client.id(),
            client.priority(),
            client.threshold(),
            link.home(Topology.NONE),
            waitUntil(),
            footprint(slice.scan()));
    then(
        shared.admission().request(claim),
        grant -> {
          if (grant instanceof Grant.Granted granted) {
            ask(slice, granted.reservation());
          } else {
            onDenied((Grant.Denied) grant);
          }
        });
  }

  private Footprint footprint(Scan scan) {
    long startMs = plan.quantum().startMs(windows.current().fromMs());
    return new Footprint(Objects.hash(scan.schema().name(), scan.series(), startMs), scan.quanta());
  }

  private void onDenied(Grant.Denied denied) {
    if (denied.reason() == Reason.NO_NODE) {
      retry(denied.detail());
    } else if (denied.reason().temporary()) {
      turnAfter(RETRY_NANOS);
    } else if (windows.narrow(0.5)) {
      turnAfter(0);
    } else {
      fail("even its smallest slice is refused: " + denied.detail());
    }
  }

  private void ask(Slice slice, Reservation reservation) {
    if (stopped()) {
      reservation.release(Ending.UNSENT);
      return;
    }
    long sentNanos = now();
    shared.onSlice().run();
    CompletableFuture<ReplySummary> reply =
        assembly
            .ask(reservation.node(), SqlWriter.select(slice.scan(), slice.scan().range()), null)
            .whenComplete((summary, failure) -> release(reservation, slice, summary, failure));
    then(
        reply.handle((summary, failure) -> new Answer(summary, failure, now() - sentNanos)),
        answer -> then(assembly.progress(), progress -> onAnswer(answer, progress, slice)));
  }

  private record Answer(
      @Nullable ReplySummary summary, @Nullable Throwable failure, long tookNanos) {}

  private void release(
      Reservation reservation,
      Slice slice,
      @Nullable ReplySummary summary,
      @Nullable Throwable failure) {
    try {
      if (summary != null && summary.error() == null) {
        reservation.settle(
            shared.predictor().observe(slice.scan(), slice.prediction(), Encoding.TTB, summary));
      } else if (failure != null && Failures.unwrap(failure) instanceof NodeException lost) {
        reservation.release(lost.ending());
      }
    } finally {
      // Only a first release counts.
      reservation.release(
          summary != null && summary.timedOut() ? Ending.ABANDONED : Ending.REPLIED);
    }
  }

  private void onAnswer(Answer answer, ResultBuilder.Progress progress, Slice slice) {
    RiakError error = answer.summary() == null ? null : answer.summary().error();
    if (progress.failed()) {
      end(assembly.finish());
    } else if (answer.failure() != null && progress.tookRows()) {
      // Its first rows are merged already, so asking again would double them.
      fail("a slice broke off: " + Failures.describe(answer.failure()));
    } else if (answer.failure() != null) {
      retry(Failures.describe(answer.failure()));
    } else if (error != null) {
      onError(error, slice);
    } else {
      failuresInARow = 0;
      windows.pass(SliceSize.growth(slice.prediction(), slice.limitBytes(), answer.tookNanos()));
      if (windows.done() || progress.satisfied()) {
        end(assembly.finish());
      } else {
        turnAfter((long) (shared.settings().rest() * (double) answer.tookNanos()));
      }
    }
  }

  private void onError(RiakError error, Slice slice) {
    int code = error.code();
    if (code == RiakError.RESULT_TOO_BIG && windows.narrow(0.5)) {
      size.onRejected(slice.prediction().price().bytes());
      turnAfter(0);
    } else if (code == RiakError.TOO_MANY_QUANTA && windows.narrow(0.5)) {
      windows.stayNarrow();
      turnAfter(0);
    } else if (code == RiakError.TIMEOUT
        || (code == RiakError.SUBMIT && error.message().equals("overload"))) {
      windows.narrow(0.5);
      retry("the node answered with error " + code);
    } else {
      // The query's own fault, such as a division by zero: the whole would have met it too.
      end(assembly.finish());
    }
  }

  private void retry(String reason) {
    if (++failuresInARow < MAX_TRIES) {
      turnAfter(RETRY_NANOS << failuresInARow);
    } else {
      fail("a slice failed " + MAX_TRIES + " times: " + reason);
    }
  }

  private boolean stopped() {
    if (result.isDone()) {
      fail("the client left");
    } else if (now() - deadlineNanos >= 0) {
      fail("it was not finished within slicing.deadline; ask for a shorter range");
    }
    return ending;
  }

  private void fail(String reason) {
    String text = "levee: the sliced query was given up: " + reason;
    end(assembly.abandon(new RiakError(RiakError.RESULT_TOO_BIG, text)));
  }

  private void end(CompletableFuture<SpooledReply> last) {
    ending = true;
    var unused =
        last.whenComplete(
            (reply, failure) -> {
              ended.complete(null);
              if (failure != null) {
                result.completeExceptionally(failure);
              } else if (!result.complete(reply)) {
                reply.close();
              }
            });
  }

  private void turnAfter(long nanos) {
    CompletableFuture<Boolean> due = new CompletableFuture<>();
    long delayNanos = Math.min(nanos, deadlineNanos - now());
    Future<?> unused =
        link.loop().schedule(() -> due.complete(true), delayNanos, TimeUnit.NANOSECONDS);
    then(due, ignored -> turn());
  }

  /** Runs the next step on the loop. A fault in it ends the job, which would otherwise hang. */
  private <T> void then(CompletableFuture<T> future, Consumer<T> step) {
    var unused =
        future
            .thenAcceptAsync(step, link.loop())
            .whenCompleteAsync(
                (done, fault) -> {
                  if (fault != null) {
                    LOG.error("a sliced query failed", fault);
                    fail("an internal error, which is in Levee's log");
                  }
                },
                link.loop());
  }

  /** No wait is long, so that each turn sees the headroom anew, and whether the client has left. */
  private long waitUntil() {
    return now() + Math.min(WAIT_NANOS, deadlineNanos - now());
  }

  private long now() {
    return shared.clock().getAsLong();
  }
}
