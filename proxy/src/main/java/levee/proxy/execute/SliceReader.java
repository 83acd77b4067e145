package levee.proxy.execute;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import levee.model.cost.Price;
import levee.model.ledger.Claim;
import levee.model.ledger.Reason;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.Scan;
import levee.protocol.sql.SqlWriter;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.RiakError;
import levee.proxy.cluster.RiakException;
import levee.proxy.dispatch.Dispatch;
import levee.proxy.dispatch.PricedQuery;
import levee.proxy.plan.RefusedException;
import levee.proxy.plan.Size;
import levee.proxy.size.RowTotals;
import org.jspecify.annotations.Nullable;

/**
 * Reads a range in slices, each under a bound of its own. Their replies are both the answer and the
 * count, so no row is read twice. Slices may run side by side, and are merged in order. A slice
 * that fails takes those after it back with it.
 *
 * <p>The deadline and a client's leaving are noticed between slices, never during one: Riak would
 * work on anyway, and its reply is what frees the reservation.
 */
final class SliceReader {
  /** Looks at each slice that has been read, and says whether to go on. */
  interface Watcher {
    CompletableFuture<Boolean> onSlice(Scan slice, RowTotals shown);
  }

  /** A slice that has been asked for, and not yet merged. */
  private record Sent(
      Size size, TimeRange part, SliceReply reply, CompletableFuture<Dispatch> end) {}

  /** The nodes' workers and memory usually allow fewer. */
  private static final int MAX_SIDE_BY_SIDE = 8;

  /** The first slices show how large the later ones should be, and whether to go on at all. */
  private static final int SLICES_ALONE = 2;

  private final QueryExecutor shared;
  private final Pace pace;
  private final Scan whole;
  private final SliceFinder finder;
  private final SliceTarget target;
  private final Watcher watcher;
  private final Deque<Sent> unmerged = new ArrayDeque<>();
  private boolean sideBySide;
  private int mergedInARow;
  private long rowsFetched;

  /** The whole scan is what is quarantined if a slice of it loses a node. */
  SliceReader(
      QueryExecutor shared,
      Pace pace,
      Scan whole,
      SliceFinder finder,
      SliceTarget target,
      Watcher watcher) {
    this.shared = shared;
    this.pace = pace;
    this.whole = whole;
    this.finder = finder;
    this.target = target;
    this.watcher = watcher;
  }

  /** For a range that is to be read to its end. */
  SliceReader sideBySide() {
    sideBySide = true;
    return this;
  }

  /**
   * Completes after the last slice. If Riak answered that one with an error of the query's own, the
   * target has had it.
   *
   * @param first the finder's present part, if it has been found already
   */
  CompletableFuture<Void> run(@Nullable Size first) {
    if (first != null) {
      send(first);
    }
    return Turns.repeat(pace.caller().loop(), this::turn)
        .whenComplete((done, failure) -> discardUnmerged());
  }

  /** The rows that the nodes have handled so far, including those that Levee filtered out. */
  long rowsFetched() {
    return rowsFetched;
  }

  private CompletableFuture<Long> turn() {
    Sent first = unmerged.peek();
    if (first != null) {
      first.reply().beFirst();
      if (!mayAskForAnother()) {
        return first.end().isDone()
            ? first.end().thenCompose(dispatch -> onDispatched(dispatch, unmerged.remove()))
            : first.end().handle((dispatch, failure) -> 0L);
      }
    }
    pace.checkTime();
    return finder.next().thenAccept(this::send).thenApply(sent -> 0L);
  }

  /** The node reads the next slice while the last is merged, or beside it if there is room. */
  private boolean mayAskForAnother() {
    if (!sideBySide || mergedInARow < SLICES_ALONE || finder.ranges().done()) {
      return false;
    }
    CompletableFuture<Dispatch> firstEnd = unmerged.getFirst().end();
    if (firstEnd.isDone()) {
      return unmerged.size() == 1 && hasRows(firstEnd);
    }
    return pace.isHeavy()
        && unmerged.size() < MAX_SIDE_BY_SIDE
        && shared.dispatcher.hasRoomFor(
            whole.version(), roomBeside(unmerged.getLast().size().bound()), pace.caller());
  }

  private static boolean hasRows(CompletableFuture<Dispatch> end) {
    return !end.isCompletedExceptionally()
        && end.join() instanceof Dispatch.Replied replied
        && replied.summary().error() == null;
  }

  /** A probe is slower beside a slice, and its bound looser. */
  private static Price roomBeside(Price bound) {
    return new Price(3 * bound.bytes(), 3 * bound.otherNodeBytes(), bound.workNanos(), 0);
  }

  private void send(Size slice) {
    Scan scan = slice.scan();
    Supplier<ByteBuf> frame =
        PricedQuery.frameOf(Encoding.TTB, SqlWriter.select(scan, scan.range()));
    PricedQuery query =
        new PricedQuery(
            () -> {
              (isCounting() ? shared.countsSent : shared.slicesSent).increment();
              target.onSending();
              return frame.get();
            },
            whole,
            slice.price(),
            slice.bound(),
            pace.isHeavy() || slice.probeTime() == null ? pace.turn() : Claim.Turn.PROBED,
            slice.footprint(),
            reply -> shared.feedback.onReply(slice, reply));
    var reply = new SliceReply(target);
    unmerged.add(
        new Sent(
            slice,
            finder.ranges().current(),
            reply,
            shared.dispatcher.send(query, pace.caller(), reply)));
    finder.pass();
  }

  private void discardUnmerged() {
    unmerged.forEach(sent -> sent.reply().discard());
    unmerged.clear();
  }

  private void takeBack(Sent failed) {
    failed.reply().discard();
    discardUnmerged();
    mergedInARow = 0;
    finder.returnTo(failed.part());
  }

  private boolean isCounting() {
    return target instanceof CountingTarget;
  }

  private CompletableFuture<Long> onDispatched(Dispatch dispatch, Sent sent) {
    if (dispatch instanceof Dispatch.Replied replied) {
      sent.reply().passOn();
      return target.endPart(replied.summary()).thenCompose(part -> onReply(replied, part, sent));
    }
    takeBack(sent);
    if (dispatch instanceof Dispatch.Lost lost) {
      return target.dropPart().thenCompose(clean -> onLost(lost, clean));
    }
    if (!(dispatch instanceof Dispatch.Denied denied)) {
      throw new RefusedException(pace.referee().quarantined());
    }
    Reason reason = denied.denial().reason();
    boolean mayPass = reason == Reason.LOOSE_BOUND || (!reason.temporary() && finder.halve());
    return completedFuture(mayPass ? 0 : pace.onDenied(denied.denial()));
  }

  private CompletableFuture<Long> onLost(Dispatch.Lost lost, boolean clean) {
    if (!clean && !lost.suspect()) {
      // It was too long to hold, and its first rows are merged already, so asking again would
      // double them.
      throw Pace.givenUp("a slice broke off: " + lost.failure().getMessage());
    }
    return pace.onLost(lost);
  }

  private CompletableFuture<Long> onReply(
      Dispatch.Replied replied, SliceTarget.Part part, Sent sent) {
    Size slice = sent.size();
    RiakError error = replied.summary().error();
    if (error != null) {
      takeBack(sent);
      return completedFuture(onError(error, slice));
    }
    mergedInARow++;
    long rows = Math.max(part.rowsMatched(), replied.summary().rows());
    rowsFetched += rows;
    long restNanos =
        pace.onSliceRead(
            replied.tookNanos(),
            slice.probeTime() != null || rows > 1 || slice.scan().quanta() > 1);
    RowTotals shown =
        shared.feedback.onSlice(whole, slice, replied.summary(), part.rowsMatched(), isCounting());
    return part.satisfied()
        ? completedFuture(Turns.DONE)
        : watcher
            .onSlice(slice.scan(), shown)
            .thenApply(goOn -> goOn && !isAllMerged() ? restNanos : Turns.DONE);
  }

  private boolean isAllMerged() {
    return finder.ranges().done() && unmerged.isEmpty();
  }

  private long onError(RiakError error, Size slice) {
    if (error.code() == RiakError.RESULT_TOO_BIG && finder.halve()) {
      finder.keepBelow(slice.price().bytes());
      return 0;
    }
    if (error.code() == RiakError.TOO_MANY_QUANTA && finder.halve()) {
      finder.ranges().stayNarrow();
      return 0;
    }
    if (error.isPassing()) {
      finder.halve();
      return pace.retry("the node answered with error " + error.code());
    }
    if (isCounting()) {
      throw new CompletionException(new RiakException(error));
    }
    // The query's own fault, such as a division by zero: the whole would have met it too.
    return Turns.DONE;
  }
}
