package levee.proxy.dispatch;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.buffer.ByteBuf;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.LongSupplier;
import levee.model.cost.Price;
import levee.model.ledger.Admission;
import levee.model.ledger.Claim;
import levee.model.ledger.Ending;
import levee.model.ledger.Footprint;
import levee.model.ledger.Grant;
import levee.model.ledger.Reservation;
import levee.protocol.schema.RiakVersion;
import levee.protocol.wire.ReplyKind;
import levee.protocol.wire.ReplySummary;
import levee.proxy.cluster.ConnectionChoice;
import levee.proxy.cluster.Failures;
import levee.proxy.cluster.NodeException;
import levee.proxy.cluster.ReplyReceiver;
import org.jspecify.annotations.Nullable;

/**
 * Reserves, sends and settles. Its futures complete on the caller's event loop. A query's fail only
 * on a bug, or with a {@link CancellationException} if the caller left before the query was sent.
 */
public final class Dispatcher {
  /**
   * Riak builds a reply whole before it sends a byte, so its worker is free by then. A reader who
   * takes longer than this over the rest does not keep the reservation from other queries.
   */
  private static final Duration MAX_HOLD_WHILE_READING = Duration.ofMillis(500);

  private final Admission admission;
  private final Quarantine quarantine;
  private final PeakWatcher peaks;
  private final RingWatcher ring;
  private final LongSupplier clock;

  public Dispatcher(
      Admission admission,
      Quarantine quarantine,
      PeakWatcher peaks,
      RingWatcher ring,
      LongSupplier clock) {
    this.admission = admission;
    this.quarantine = quarantine;
    this.peaks = peaks;
    this.ring = ring;
    this.clock = clock;
  }

  /**
   * Waits for room until the caller's deadline, and sends the query if it gets some. Any thread may
   * ask.
   */
  public CompletableFuture<Dispatch> send(
      PricedQuery query, Caller caller, ReplyReceiver receiver) {
    CompletableFuture<Grant> grant = admission.request(claim(query, caller));
    if (!grant.isDone()) {
      var unused = caller.left().thenRun(() -> grant.cancel(false));
    }
    Function<Grant, CompletableFuture<Dispatch>> next =
        answer -> onGrant(answer, query, caller, receiver);
    return grant.isDone() && caller.loop().inEventLoop()
        ? grant.thenCompose(next)
        : grant.thenComposeAsync(next, caller.loop());
  }

  /** For observe mode: sends the query to the preferred node, fitting or not, and charges it. */
  public CompletableFuture<Dispatch> sendUnchecked(
      PricedQuery query, Caller caller, ReplyReceiver receiver) {
    Claim claim = claim(query, caller);
    return new Attempt(query, admission.charge(claim, caller.preferredNode()), caller, receiver)
        .send();
  }

  /**
   * Reserves memory for a statement that is no SELECT, while the caller sends it by its own means.
   *
   * @param checked false to charge it on its preferred node, fitting or not
   * @param send takes the node, and ends with the reply
   * @param refusal gives the failure if there is no room
   */
  public <T> CompletableFuture<T> sendWithoutWorker(
      Claim claim,
      Caller caller,
      boolean checked,
      Function<Integer, CompletableFuture<T>> send,
      Function<Grant.Denied, RuntimeException> refusal) {
    CompletableFuture<Grant> grant =
        checked
            ? caller.resume(admission.request(claim))
            : completedFuture(new Grant.Granted(admission.charge(claim, claim.preferredNode())));
    return grant.thenCompose(
        answer -> {
          if (!(answer instanceof Grant.Granted granted)) {
            throw refusal.apply((Grant.Denied) answer);
          }
          return completedFuture(granted.reservation().node())
              .thenCompose(send)
              .whenComplete((reply, failure) -> granted.reservation().release(ending(failure)));
        });
  }

  private static Ending ending(@Nullable Throwable failure) {
    if (failure == null) {
      return Ending.REPLIED;
    }
    return Failures.unwrap(failure) instanceof NodeException lost
            && lost.kind() == NodeException.Kind.UNSENT
        ? Ending.UNSENT
        : Ending.NODE_LOST;
  }

  /** Whether one more step of a large query, which may take this much, would be sent at once. */
  public boolean hasRoomFor(RiakVersion version, Price bound, Caller caller) {
    return obstacle(version, bound, Claim.Turn.FIRST_STEP, caller) == null;
  }

  /** What would keep a query of this price from being sent now, if anything. */
  public Grant.@Nullable Denied obstacle(RiakVersion version, Price price, Caller caller) {
    return obstacle(version, price, Claim.Turn.BY_PRICE, caller);
  }

  public Grant.@Nullable Denied obstacle(
      RiakVersion version, Price price, Claim.Turn turn, Caller caller) {
    return admission
        .preview(caller.claim(version, price, price, turn, Footprint.UNKNOWN))
        .obstacle();
  }

  private static Claim claim(PricedQuery query, Caller caller) {
    return caller.claim(
        query.scan().version(), query.price(), query.bound(), query.turn(), query.footprint());
  }

  private CompletableFuture<Dispatch> onGrant(
      Grant grant, PricedQuery query, Caller caller, ReplyReceiver receiver) {
    if (!(grant instanceof Grant.Granted granted)) {
      return completedFuture(new Dispatch.Denied((Grant.Denied) grant));
    }
    // A small query is still sent, since a client that has closed its side may be reading.
    boolean unwanted = caller.hasLeft() && quarantine.isHeavy(query.price());
    if (!unwanted && !quarantine.holds(query.scan(), query.price())) {
      return new Attempt(query, granted.reservation(), caller, receiver).send();
    }
    granted.reservation().release(Ending.UNSENT);
    return unwanted
        ? failedFuture(new CancellationException())
        : completedFuture(new Dispatch.Quarantined());
  }

  /** One query at one node, from its reservation to its release. */
  private final class Attempt implements ReplyReceiver {
    private final PricedQuery query;
    private final Reservation reservation;
    private final Caller caller;
    private final ReplyReceiver receiver;
    private PeakWatcher.Run run = PeakWatcher.Run.UNTRACKED;
    private long sentNanos;
    private boolean replyBegan;
    private @Nullable Future<?> readingTimer;

    Attempt(PricedQuery query, Reservation reservation, Caller caller, ReplyReceiver receiver) {
      this.query = query;
      this.reservation = reservation;
      this.caller = caller;
      this.receiver = receiver;
    }

    CompletableFuture<Dispatch> send() {
      try {
        sentNanos = clock.getAsLong();
        caller.progress().onSent(caller.connections().address(reservation.node()));
        run = peaks.started(query.scan().version(), query.price());
        return caller
            .connections()
            .send(
                reservation.node(),
                ConnectionChoice.PREFER_POOLED,
                query.frame(),
                ReplyKind.QUERY,
                this)
            .handle(this::settle);
      } catch (RuntimeException bug) {
        reservation.release(Ending.UNSENT);
        throw bug;
      }
    }

    @Override
    public void onChunk(ByteBuf chunk, Flow flow) {
      replyBegan = true;
      receiver.onChunk(chunk, flow);
    }

    @Override
    public void onLull() {
      if (readingTimer == null) {
        readingTimer =
            caller
                .loop()
                .schedule(
                    () -> reservation.release(Ending.REPLIED),
                    MAX_HOLD_WHILE_READING.toNanos(),
                    NANOSECONDS);
      }
      receiver.onLull();
    }

    private Dispatch settle(@Nullable ReplySummary summary, @Nullable Throwable failure) {
      boolean releasedEarly = readingTimer != null && !readingTimer.cancel(false);
      try {
        long tookNanos = clock.getAsLong() - sentNanos;
        if (summary == null) {
          return onLost(Failures.unwrap(Objects.requireNonNull(failure)), tookNanos);
        }
        if (summary.error() != null) {
          reservation.release(summary.timedOut() ? Ending.ABANDONED : Ending.REPLIED);
        } else {
          PricedQuery.Usage usage = query.usage().apply(summary);
          run.ended(usage.workload());
          if (releasedEarly) {
            reservation.correct(usage.price());
          } else {
            reservation.settle(usage.price());
          }
          ring.onAnswered(query.scan());
        }
        return new Dispatch.Replied(reservation.node(), summary, sentNanos, tookNanos, run);
      } finally {
        // Only the first of each counts, so these are for a lost node and for a bug.
        reservation.release(Ending.NODE_LOST);
        run.ended(null);
      }
    }

    private Dispatch onLost(Throwable failure, long tookNanos) {
      if (!(failure instanceof NodeException lost)) {
        throw new CompletionException(failure);
      }
      boolean unsent = lost.kind() == NodeException.Kind.UNSENT;
      if (unsent || lost.kind() == NodeException.Kind.CLOSED) {
        reservation.release(unsent ? Ending.UNSENT : Ending.REPLIED);
        return new Dispatch.Lost(reservation.node(), lost, tookNanos, false);
      }
      // A slice whose reply has begun is past its peak, and so did not end the node.
      boolean harmless = replyBegan && query.turn().isStep();
      boolean suspect = !harmless && quarantine.onNodeLost(query.scan(), query.price());
      return new Dispatch.Lost(reservation.node(), lost, tookNanos, suspect);
    }
  }
}
