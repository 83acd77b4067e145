package levee.model.ledger;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntToLongFunction;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import levee.model.cost.Price;
import levee.protocol.schema.RiakVersion;
import org.jspecify.annotations.Nullable;

/**
 * Checks and reserves in one step, for a cluster of nodes numbered from 0. Safe for any thread.
 *
 * <p>Nodes start as serving, with unknown headroom. Futures are completed outside the lock, on
 * whichever thread made room, so their callbacks must not block.
 */
public final class Admission {
  /** A query that will never reply, and that the node is taken to work on until a given time. */
  private record Hold(Reservation reservation, long untilNanos) {}

  private static final Price NOTHING = new Price(0, 0, 0, 0);

  /** A slice takes less than this, and a small query may wait for it to end. */
  private static final Duration BRIEF_WORK = Duration.ofMillis(500);

  /** The heap of some 250 narrow rows. Fewer would take more time to ask for than to read. */
  private static final long LEAST_HEAP_ROOM_BYTES = 200_000;

  private final Object lock = new Object();

  private final LongSupplier clock;
  private final List<NodeLedger> nodes = new ArrayList<>();
  private final VnodeHeaps vnodes;
  private final Leftovers leftovers;
  private final NodeChooser router;
  private final DenialExplainer denials;
  private final LaneScheduler small;
  private final LaneScheduler large;
  private final List<Hold> holds = new ArrayList<>();
  private final PendingAnswers outbox = new PendingAnswers();
  private final PeerCharges peers;
  private volatile AdmissionLimits limits;
  private volatile @Nullable SharedLedger shared;
  private @Nullable Ring knownRing;

  /** The serving nodes. In an outage all count, or it would make each query look too large. */
  private List<NodeLedger> candidates;

  public Admission(int nodeCount, AdmissionLimits limits, LongSupplier nanoClock) {
    if (nodeCount < 1) {
      throw new IllegalArgumentException("admission needs at least one node");
    }
    this.limits = limits;
    this.clock = nanoClock;
    this.vnodes = new VnodeHeaps(ring(nodeCount), () -> limits().linger().retainedFraction());
    for (int node = 0; node < nodeCount; node++) {
      nodes.add(new NodeLedger(node, this::limits, vnodes));
    }
    this.leftovers = new Leftovers(nodes, vnodes, this::limits);
    this.candidates = List.copyOf(nodes);
    this.router = new NodeChooser(nodes, this::limits, this::isLargeHeldBack);
    this.denials = new DenialExplainer(this::limits);
    this.small = dispatcher(Lane.SMALL);
    this.large = dispatcher(Lane.LARGE);
    this.peers = new PeerCharges(nodes, leftovers, this::limits, nanoClock.getAsLong());
  }

  private boolean isLargeHeldBack() {
    return small.holdsBackLarge();
  }

  private LaneScheduler dispatcher(Lane lane) {
    return new LaneScheduler(
        lane, this::limits, router, (claim, node) -> reserve(claim, lane, node), outbox::post);
  }

  /**
   * Asks to run a query. The future is already complete unless the claim has to wait, and never
   * fails. Cancelling it drops a waiting claim; if cancelling returns false, the answer stands.
   */
  public CompletableFuture<Grant> request(Claim claim) {
    Lane lane = Lane.of(claim, limits.small());
    return lane == Lane.LARGE && shared != null
        ? FleetClaim.request(this, claim)
        : requestLocally(claim, lane);
  }

  CompletableFuture<Grant> requestLocally(Claim claim, Lane lane) {
    LaneScheduler dispatcher = lane == Lane.SMALL ? small : large;
    Waiter waiter;
    synchronized (lock) {
      Placement placement = router.place(claim, lane);
      Reason obstacle = placement.obstacle();
      if (obstacle == null
          && (!claim.needsWorker() || (dispatcher.waiting() == 0 && !yields(claim)))) {
        return CompletableFuture.completedFuture(
            new Grant.Granted(reserve(claim, lane, placement.node())));
      }
      long now = clock.getAsLong();
      if (obstacle != null && !obstacle.temporary()) {
        return CompletableFuture.completedFuture(denials.of(claim, obstacle, placement, now));
      }
      waiter = dispatcher.enqueue(claim, !foregroundWaits(), now);
    }
    outbox.deliver();
    var unused =
        waiter
            .answer()
            .whenComplete(
                (grant, cancelled) -> {
                  if (cancelled != null) {
                    withdraw(dispatcher, waiter);
                  }
                });
    return waiter.answer();
  }

  private void withdraw(LaneScheduler dispatcher, Waiter waiter) {
    synchronized (lock) {
      if (dispatcher.remove(waiter)) {
        dispatch(clock.getAsLong());
      }
    }
    outbox.deliver();
  }

  /** What {@link #request} would meet now. Reserves nothing. */
  public Preview preview(Claim claim) {
    Lane lane = Lane.of(claim, limits.small());
    synchronized (lock) {
      Placement placement = router.place(claim, lane);
      Reason obstacle = placement.obstacle();
      if (obstacle == null
          && claim.needsWorker()
          && (yields(claim) || (lane == Lane.SMALL ? small : large).blocks(claim))) {
        obstacle = Reason.QUEUED_BEHIND;
      }
      return new Preview(
          placement.node().index,
          placement.node().memory.availableBytes(),
          obstacle == null ? null : denials.of(claim, obstacle, placement, clock.getAsLong()));
    }
  }

  /** Charges a query that is sent to a node whether it fits or not, as in observe mode. */
  public Reservation charge(Claim claim, int node) {
    synchronized (lock) {
      return reserve(claim, Lane.of(claim, limits.small()), nodes.get(node));
    }
  }

  public void onHeadroom(int node, Headroom headroom) {
    synchronized (lock) {
      long now = clock.getAsLong();
      nodes.get(node).memory.onHeadroom(headroom);
      nodes.get(node).memory.refresh(now);
      dispatch(now);
    }
    outbox.deliver();
  }

  /** Until it is told, it takes each node to have the vnodes of the smallest ring. */
  public void onRing(Ring ring) {
    synchronized (lock) {
      knownRing = ring;
      vnodes.setRing(ring(listed().size()));
    }
  }

  private Ring ring(int nodeCount) {
    return knownRing == null
        ? new Ring(Ring.MIN_SIZE * nodeCount, nodeCount)
        : new Ring(knownRing.size(), Math.max(knownRing.nodes(), nodeCount));
  }

  public AdmissionLimits limits() {
    return limits;
  }

  /** They apply to every claim that has yet to be granted. What runs keeps its reservation. */
  public void setLimits(AdmissionLimits changed) {
    synchronized (lock) {
      limits = changed;
      // What an unknown headroom stands for is one of the limits.
      nodes.stream()
          .filter(node -> node.memory.reported() instanceof Headroom.Unknown)
          .forEach(node -> node.memory.onHeadroom(node.memory.reported()));
      dispatch(clock.getAsLong());
    }
    outbox.deliver();
  }

  /** Gives the next number to a node, which is {@linkplain NodeRole#ABSENT absent} at first. */
  public void addNode() {
    synchronized (lock) {
      var node = new NodeLedger(nodes.size(), this::limits, vnodes);
      node.role = NodeRole.ABSENT;
      peers.applyShare(node);
      nodes.add(node);
    }
  }

  /** Joins a fleet, before the first claim. Large claims then wait for the shared ledger too. */
  public void share(SharedLedger ledger) {
    shared = ledger;
  }

  public void onPeers(PeerView view) {
    synchronized (lock) {
      long now = clock.getAsLong();
      peers.apply(view, now);
      dispatch(now);
    }
    outbox.deliver();
  }

  /** This instance's, for the others of its fleet. */
  public PeerView.Demand demand() {
    synchronized (lock) {
      return new PeerView.Demand(
          large.hasForegroundWaiting(),
          nodes.stream().map(node -> node.memory.smallLingeringBytes()).toList());
    }
  }

  boolean stillFits(Reservation reservation) {
    synchronized (lock) {
      return peers.stillFits(reservation, router, clock.getAsLong());
    }
  }

  /** At least one node must stay that is not removed. */
  public void setRole(int node, NodeRole role) {
    synchronized (lock) {
      nodes.get(node).role = role;
      List<NodeLedger> serving = nodes.stream().filter(NodeLedger::serves).toList();
      candidates = serving.isEmpty() ? listed() : serving;
      vnodes.setRing(ring(listed().size()));
      dispatch(clock.getAsLong());
    }
    outbox.deliver();
  }

  public void setVersion(int node, RiakVersion version) {
    synchronized (lock) {
      nodes.get(node).version = version;
      dispatch(clock.getAsLong());
    }
    outbox.deliver();
  }

  private List<NodeLedger> listed() {
    return nodes.stream().filter(node -> node.role != NodeRole.REMOVED).toList();
  }

  /** Charges what this instance's open connections keep on a node, in place of the last figure. */
  public void setConnectionBytes(int node, long bytes) {
    synchronized (lock) {
      nodes.get(node).memory.setConnectionBytes(bytes);
    }
  }

  /** Lets time act: charges fade, holds end and deadlines pass. Call it every 20 ms or so. */
  public void tick() {
    synchronized (lock) {
      long now = clock.getAsLong();
      for (var each = holds.iterator(); each.hasNext(); ) {
        Hold hold = each.next();
        if (now - hold.untilNanos() >= 0) {
          each.remove();
          free(hold.reservation(), hold.reservation().price(), now);
        }
      }
      peers.tick(now);
      nodes.forEach(node -> node.memory.refresh(now));
      dispatch(now);
      small.expire(now);
      large.expire(now);
      dispatch(now);
    }
    outbox.deliver();
  }

  /** The highest price that could ever be admitted; above it, a claim is refused at once. */
  public long ceilingBytes(double threshold) {
    return mostOfAnyNode(null, node -> node.memory.ceilingBytes(threshold));
  }

  /** The same, for a claim that only nodes of this version may take. */
  public long ceilingBytes(RiakVersion version, double threshold) {
    return mostOfAnyNode(version, node -> node.memory.ceilingBytes(threshold));
  }

  /** The highest price of a large query that some node's memory would admit now. */
  public long admissibleBytes(RiakVersion version, double threshold) {
    return mostOfAnyNode(version, node -> node.memory.roomBytes(Lane.LARGE, threshold));
  }

  /** The largest bound of this shape that some node would take after a short wait at most. */
  public long boundRoomBytes(RiakVersion version, Price bound, boolean large, double threshold) {
    Lane lane = large ? Lane.LARGE : Lane.SMALL;
    return mostOfAnyNode(version, node -> router.boundRoomBytes(node, bound, lane, threshold));
  }

  /**
   * How many times too large a heap the query would leave in the vnode workers that it reaches.
   * Above 1, a run of such queries would take too much of some node's memory for good.
   *
   * @param mostBytes the caller's own limit on a heap
   */
  public double heapExcess(Price price, Footprint footprint, long mostBytes) {
    long heapBytes = vnodes.heapBytes(price.otherNodeBytes(), footprint);
    if (heapBytes <= LEAST_HEAP_ROOM_BYTES) {
      return 0;
    }
    synchronized (lock) {
      long roomBytes = mostBytes;
      for (NodeLedger node : nodes) {
        if (node.readsRows() || candidates.contains(node)) {
          roomBytes =
              Math.min(
                  roomBytes,
                  node.memory.heapRoomBytes(footprint.quanta(), vnodes.workersPerNode()));
        }
      }
      return (double) heapBytes / (double) Math.max(LEAST_HEAP_ROOM_BYTES, roomBytes);
    }
  }

  /** Whether no query runs on any node that could take one. */
  public boolean isIdle() {
    return mostOfAnyNode(
            null, node -> node.workers.running(Lane.SMALL) + node.workers.running(Lane.LARGE))
        == 0;
  }

  /** What workers keep on the node where that is most. */
  public long keptBytes() {
    return mostOfAnyNode(null, node -> node.memory.keptBytes());
  }

  /** Headroom less charges, on the node that has most; empty if no node's headroom is known. */
  public OptionalLong availableBytes() {
    synchronized (lock) {
      return candidates.stream().flatMapToLong(node -> node.memory.availableBytes().stream()).max();
    }
  }

  public LedgerSnapshot snapshot() {
    synchronized (lock) {
      return new LedgerSnapshot(
          nodes.stream().map(NodeLedger::snapshot).toList(), small.waiting(), large.waiting());
    }
  }

  /** If no node of the version is left, all count, as they do in an outage. */
  private long mostOfAnyNode(@Nullable RiakVersion version, ToLongFunction<NodeLedger> figure) {
    synchronized (lock) {
      long most = 0;
      boolean found = false;
      for (NodeLedger node : candidates) {
        if (node.runs(version)) {
          found = true;
          most = Math.max(most, figure.applyAsLong(node));
        }
      }
      return found || version == null ? most : mostOfAnyNode(null, figure);
    }
  }

  void release(Reservation reservation, Ending ending, Price used) {
    synchronized (lock) {
      if (reservation.released) {
        return;
      }
      reservation.released = true;
      long now = clock.getAsLong();
      switch (ending) {
        case REPLIED -> free(reservation, used, now);
        case UNSENT -> free(reservation, NOTHING, now);
        case ABANDONED, NODE_LOST ->
            holds.add(new Hold(reservation, now + limits.workers().holdNanos(used)));
      }
      // A small query's end seldom makes room for a large one. The next tick looks.
      if (reservation.lane == Lane.LARGE) {
        dispatch(now);
      } else if (small.waiting() > 0) {
        small.dispatch(!foregroundWaits(), now);
      }
    }
    outbox.deliver();
  }

  void correct(Reservation reservation, Price actual) {
    Price reserved = reservation.price();
    if (actual.bytes() > reserved.bytes()) {
      synchronized (lock) {
        leftovers.add(
            reservation.node(),
            actual,
            reservation.footprint(),
            reservation.lane,
            node -> node == reservation.node() ? reserved.bytes() : reserved.otherNodeBytes(),
            clock.getAsLong());
      }
    }
  }

  private Reservation reserve(Claim claim, Lane lane, NodeLedger coordinator) {
    Price price = claim.price();
    coordinator.workers.add(claim, lane, 1);
    addTerms(claim, lane, coordinator, nodes.size(), 1);
    if (lane == Lane.SMALL) {
      coordinator.memory.chargeSmall(price.bytes());
      return new Reservation(this, coordinator.index, nodes.size(), claim, lane, List.of());
    }

    long now = clock.getAsLong();
    List<NodeMemory.Charge> charges = new ArrayList<>(nodes.size());
    for (NodeLedger node : nodes) {
      long bytes = node.index == coordinator.index ? price.bytes() : price.otherNodeBytes();
      charges.add(node.memory.chargeLarge(bytes, price.workNanos(), now));
    }
    var reservation = new Reservation(this, coordinator.index, nodes.size(), claim, lane, charges);
    if (shared != null) {
      reservation.peerChanges = peers.changes();
      reservation.recorded = shared.reserve(reservation);
    }
    return reservation;
  }

  private void addTerms(Claim claim, Lane lane, NodeLedger coordinator, int nodeCount, int sign) {
    coordinator.memory.addExcess(lane, sign * claim.excessBytes());
    if (claim.price().workNanos() > BRIEF_WORK.toNanos()) {
      coordinator.memory.addSlowBound(sign * claim.bound().bytes());
    }
    long shareBytes = Math.max(0, claim.bound().otherNodeBytes() - claim.price().otherNodeBytes());
    for (int other = 0; lane == Lane.LARGE && other < nodeCount; other++) {
      if (other != coordinator.index) {
        nodes.get(other).memory.addExcess(lane, sign * shareBytes);
      }
    }
    coordinator.workers.addQuiet(claim.turn() == Claim.Turn.QUIET ? sign : 0);
  }

  /** What lingers depends on the price that was {@code used}, and not on the one reserved. */
  private void free(Reservation reservation, Price used, long now) {
    NodeLedger coordinator = nodes.get(reservation.node());
    coordinator.workers.add(reservation.claim, reservation.lane, -1);
    if (shared != null && reservation.lane == Lane.LARGE) {
      shared.settle(reservation, used);
      if (!used.equals(NOTHING)) {
        peers.onOwnQueryEnded(now);
      }
    }
    addTerms(reservation.claim, reservation.lane, coordinator, reservation.nodeCount, -1);
    if (reservation.lane == Lane.SMALL) {
      coordinator.memory.releaseSmall(reservation.price().bytes());
    }
    IntToLongFunction seenBytes = leftovers.release(reservation.charges);
    if (reservation.claim.needsWorker()) {
      leftovers.add(
          coordinator.index, used, reservation.footprint(), reservation.lane, seenBytes, now);
    } else {
      leftovers.addWithoutWorkers(coordinator.index, used, seenBytes, now);
    }
  }

  private void dispatch(long now) {
    small.dispatch(!foregroundWaits(), now);
    large.dispatch(!foregroundWaits(), now);
  }

  private boolean yields(Claim claim) {
    return claim.priority() == Priority.BACKGROUND && foregroundWaits();
  }

  private boolean foregroundWaits() {
    return small.hasForegroundWaiting() || large.hasForegroundWaiting();
  }
}
