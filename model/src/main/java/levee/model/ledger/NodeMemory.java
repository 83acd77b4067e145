package levee.model.ledger;

import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import levee.model.cost.Price;
import org.jspecify.annotations.Nullable;

/**
 * One node's memory: the latest sample, less whatever that sample cannot have seen.
 *
 * <p>No more is ever taken to be free than the sample shows. Memory that a sample caught in use
 * comes back only with the next sample, since the node may have kept it.
 */
final class NodeMemory {
  /** Observe mode charges any price. Capping each keeps their sum from overflowing. */
  private static final long MAX_CHARGE_BYTES = 1L << 44;

  /**
   * Kept heaps leave this much room, or half of the headroom: only further queries can free them.
   */
  private static final long ROOM_BESIDE_HEAPS_BYTES = 16_000_000;

  /** Any query may add to the workers' heaps until they hold this part of headroom at rest. */
  private static final double ANY_HEAPS_SHARE = 0.25;

  /** After that, only one whose heap would fit in this part even if every worker kept it. */
  private static final double LEVEL_HEAPS_SHARE = 0.35;

  /** A large query's memory on this node. */
  static final class Charge {
    private final long bytes;
    private final long startedNanos;
    private final long workNanos;

    /** What was to be left, had every earlier query taken its whole price. */
    private final long leftBeforeBytes;

    private long seenBytes;

    private Charge(long bytes, long startedNanos, long workNanos, long leftBeforeBytes) {
      this.bytes = bytes;
      this.startedNanos = startedNanos;
      this.workNanos = workNanos;
      this.leftBeforeBytes = leftBeforeBytes;
    }

    /**
     * A sample holds the part of its fall that earlier queries do not explain, but no more than
     * this query had time to take.
     */
    private long seenIn(Headroom.Known sample) {
      double progress =
          (double) (sample.sampledAtNanos() - startedNanos) / (double) Math.max(1, workNanos);
      long taken = (long) ((double) bytes * Math.min(1, progress));
      return Math.max(0, Math.min(taken, leftBeforeBytes - sample.bytes()));
    }
  }

  private final Supplier<AdmissionLimits> limits;
  private final Set<Charge> charges = new LinkedHashSet<>();

  private final FadingMemory fading;
  private final KeptMemory kept;

  private Headroom reported = new Headroom.Unknown("no sample yet");
  private Headroom.@Nullable Known lastSample;
  private long sampleIntervalNanos;
  private boolean known;
  private long headroomBytes;
  private long atRestBytes;
  private long smallBytes;
  private long largeBytes;

  // What the queries that run may take beyond their prices.
  private long slowBoundBytes;
  private long smallExcessBytes;
  private long largeExcessBytes;
  private PeerView.Share share = PeerView.Share.WHOLE;
  private long peersSmallLingeringBytes;
  private long connectionBytes;

  NodeMemory(Supplier<AdmissionLimits> limits, VnodeHeaps vnodes) {
    this.limits = limits;
    this.fading = new FadingMemory(() -> limits.get().linger());
    this.kept = new KeptMemory(vnodes, limits);
    onHeadroom(reported);
  }

  void onHeadroom(Headroom headroom) {
    reported = headroom;
    known = true;
    if (headroom instanceof Headroom.Known sample) {
      onSample(sample);
    } else if (headroom instanceof Headroom.Fixed budget) {
      onBudget(budget.bytes());
    } else if (limits.get().whenUnknown() instanceof UnknownHeadroom.Assume budget) {
      onBudget(budget.bytes());
    } else {
      known = false;
    }
  }

  private void onBudget(long bytes) {
    headroomBytes = Math.max(0, bytes);
    atRestBytes = headroomBytes;
    lastSample = null;
    kept.onBudget();
    for (Charge charge : charges) {
      see(charge, 0);
    }
  }

  private void onSample(Headroom.Known sample) {
    if (lastSample != null && sample.sampledAtNanos() - lastSample.sampledAtNanos() > 1e8) {
      sampleIntervalNanos = sample.sampledAtNanos() - lastSample.sampledAtNanos();
    }
    headroomBytes = Math.max(0, sample.bytes());
    long mostHeld =
        fading.mostHeldAt(sample.sampledAtNanos()) + kept.bytesAt(sample.sampledAtNanos());
    for (Charge charge : charges) {
      see(charge, charge.seenIn(sample));
      if (sample.sampledAtNanos() - charge.startedNanos > 0) {
        mostHeld += charge.bytes;
      }
    }
    // Headroom at rest falls only as far as Levee's own queries cannot explain the sample. So a
    // storm does not lower it.
    atRestBytes = headroomBytes + Math.max(0, Math.min(atRestBytes - headroomBytes, mostHeld));
    kept.onSample(sample.sampledAtNanos(), atRestBytes - headroomBytes);
    lastSample = sample;
  }

  private void see(Charge charge, long seenBytes) {
    largeBytes += charge.seenBytes - seenBytes;
    charge.seenBytes = seenBytes;
  }

  /** Brings the charge for finished queries up to date. */
  void refresh(long nowNanos) {

    long since =
        lastSample == null
            ? nowNanos - limits.get().linger().time().toNanos()
            : lastSample.sampledAtNanos();
    fading.refresh(since, nowNanos);
    kept.refresh(nowNanos);
  }

  void setFleet(PeerView.Share share, long peersSmallLingeringBytes) {
    this.share = share;
    this.peersSmallLingeringBytes = peersSmallLingeringBytes;
  }

  void setConnectionBytes(long bytes) {
    connectionBytes = bytes;
  }

  void addExcess(Lane lane, long bytes) {
    if (lane == Lane.SMALL) {
      smallExcessBytes += bytes;
    } else {
      largeExcessBytes += bytes;
    }
  }

  /** Takes the bound of a query that is too slow for a small one to wait for. */
  void addSlowBound(long bytes) {
    slowBoundBytes += bytes;
  }

  void chargeSmall(long bytes) {
    smallBytes += bytes;
  }

  void releaseSmall(long bytes) {
    smallBytes -= bytes;
  }

  Charge chargeLarge(long bytes, long workNanos, long nowNanos) {
    long left = known ? headroomBytes - reservedBytes() - lingeringBytes() : 0;
    Charge charge = new Charge(Math.min(bytes, MAX_CHARGE_BYTES), nowNanos, workNanos, left);
    charges.add(charge);
    largeBytes += charge.bytes;
    return charge;
  }

  /** Returns how much of the query the latest sample holds. */
  long releaseLarge(Charge charge) {
    charges.remove(charge);
    largeBytes -= charge.bytes - charge.seenBytes;
    return charge.seenBytes;
  }

  /** The ledger catches up with small queries at the next {@link #refresh}. */
  void lingerSmall(long bytes, long nowNanos) {
    fading.addSmall(bytes, nowNanos);
  }

  void lingerLarge(long bytes, long seenBytes, long nowNanos) {
    fading.addLarge(Math.min(bytes, MAX_CHARGE_BYTES), seenBytes, nowNanos);
  }

  void onAnswered(Price used, Lane lane) {
    kept.onAnswered(
        Math.min(Math.max(0, used.bytes() - used.otherNodeBytes()), MAX_CHARGE_BYTES), lane);
  }

  /** The largest heap that a query may leave in each of so many of the node's vnode workers. */
  long heapRoomBytes(long quanta, int vnodeWorkers) {
    if (!known) {
      return Long.MAX_VALUE;
    }
    double spareBytes =
        ANY_HEAPS_SHARE * (double) atRestBytes - (double) (kept.bytes() + peersSmallLingeringBytes);
    double levelBytes = LEVEL_HEAPS_SHARE * (double) atRestBytes / share.instances();
    return (long)
        Math.max(levelBytes / vnodeWorkers, spareBytes / (double) Math.min(quanta, vnodeWorkers));
  }

  /** The highest price that this node could ever admit. */
  long ceilingBytes(double threshold) {
    if (known) {
      return (long) (threshold * (double) atRestBytes);
    }
    if (limits.get().whenUnknown() instanceof UnknownHeadroom.AdmitAll) {
      return Long.MAX_VALUE;
    }
    return limits.get().whenUnknown() instanceof UnknownHeadroom.SmallOnly
        ? limits.get().small().maxBytes()
        : -1;
  }

  /** The highest price that this node's memory admits now. */
  long roomBytes(Lane lane, double threshold) {
    return room(lane, threshold, unchargedBytes(), smallBytes);
  }

  /** The highest price that it will admit, with no new sample, once it is left alone. */
  long roomWhenDrainedBytes(Lane lane, double threshold) {

    return room(lane, threshold, Math.max(0, usable(headroomBytes) - keptChargeBytes()), 0);
  }

  /** The largest bound that fits now, were every query that runs to reach its own. */
  long boundRoomBytes(Lane lane, double threshold) {
    long inUseBytes = smallBytes + smallExcessBytes + (lane == Lane.LARGE ? largeExcessBytes : 0);
    long takenBytes =
        smallBytes + smallExcessBytes + largeBytes + largeExcessBytes + lingeringBytes();
    long room = boundRoom(threshold, usable(headroomBytes) - takenBytes, inUseBytes);
    long mostBytes = Math.max(usable(headroomBytes), limits.get().small().allowanceBytes());
    return known ? Math.min(room, mostBytes - (takenBytes - lingeringBytes())) : room;
  }

  boolean hasExcess() {
    return smallExcessBytes + largeExcessBytes > 0;
  }

  /** The same once those that run have ended. A small query does not wait for a slow one. */
  long boundRoomWhenDrainedBytes(Lane lane, double threshold) {
    long freeBytes = usable(headroomBytes) - lingeringBytes();
    return boundRoom(threshold, lane == Lane.LARGE ? freeBytes : freeBytes - slowBoundBytes, 0);
  }

  /**
   * No probe is fast enough to prove that a query fits in a few MB, so the allowance stands in
   * where less is free. The instances of a fleet do not share their bounds, and each keeps to its
   * part.
   */
  private long boundRoom(double threshold, long freeBytes, long inUseBytes) {
    if (!known && limits.get().whenUnknown() instanceof UnknownHeadroom.AdmitAll) {
      return Price.MAX - 1;
    }
    long room = known ? (long) (threshold * (double) freeBytes) : 0;
    return Math.max(
        share.alone() ? room : room / share.instances(),
        allowanceLeft(limits.get().small().allowanceBytes(), inUseBytes));
  }

  private long room(Lane lane, double threshold, long freeBytes, long smallInUseBytes) {
    long allowance = limits.get().small().allowanceBytes();
    if (!known) {
      boolean rationed =
          lane == Lane.SMALL && limits.get().whenUnknown() instanceof UnknownHeadroom.SmallOnly;
      return rationed ? allowanceLeft(allowance, smallInUseBytes) : ceilingBytes(threshold);
    }
    long room = (long) (threshold * (double) freeBytes);
    if (lane == Lane.LARGE) {
      return room;
    }
    long aboveFloor = headroomBytes - keptChargeBytes() - limits.get().small().floorBytes();
    // No instance asks the others about a small query, so each keeps to its part of what is free.
    return Math.max(
        share.alone() ? room : room / share.instances(),
        allowanceLeft(Math.min(allowance, aboveFloor), smallInUseBytes));
  }

  /** However many share the allowance, each instance may run one small query. */
  private long allowanceLeft(long allowanceBytes, long inUseBytes) {
    return inUseBytes == 0 ? allowanceBytes : allowanceBytes / share.instances() - inUseBytes;
  }

  /** An instance that cannot see what the others take has only its share. */
  private long usable(long bytes) {
    return share.alone() ? bytes / share.instances() : bytes;
  }

  boolean rationed() {
    return share.alone() && share.instances() > 1;
  }

  /** Beside a large query the whole allowance is set aside, as small ones may take it unasked. */
  private long unchargedBytes() {
    long allowance = usable(limits.get().small().allowanceBytes());
    long small = charges.isEmpty() ? smallBytes : Math.max(smallBytes, allowance);
    return Math.max(0, usable(headroomBytes) - small - largeBytes - lingeringBytes());
  }

  /** How long until the next sample is due, if their rhythm is known. */
  Duration untilNextSample(long nowNanos) {
    return lastSample == null
        ? Duration.ZERO
        : Duration.ofNanos(
            Math.max(0, lastSample.sampledAtNanos() - nowNanos + sampleIntervalNanos));
  }

  Headroom reported() {
    return reported;
  }

  boolean known() {
    return known;
  }

  OptionalLong availableBytes() {
    return known ? OptionalLong.of(unchargedBytes()) : OptionalLong.empty();
  }

  OptionalLong atRestBytes() {
    return known ? OptionalLong.of(atRestBytes) : OptionalLong.empty();
  }

  long reservedBytes() {
    return smallBytes + largeBytes;
  }

  long lingeringBytes() {

    return fading.bytes() + keptChargeBytes() + connectionBytes;
  }

  /** The part of {@link #lingeringBytes} that time alone will not free. */
  long keptChargeBytes() {
    long usableBytes = usable(headroomBytes);
    long mostBytes = Math.max(usableBytes / 2, usableBytes - ROOM_BESIDE_HEAPS_BYTES);
    long bytes = kept.unseenBytes() + peersSmallLingeringBytes;
    return known ? Math.min(mostBytes, bytes) : bytes;
  }

  /** What the node's workers keep, whether or not a sample holds it. */
  long keptBytes() {
    return kept.bytes();
  }

  /** What this instance's own small queries have left. */
  long smallLingeringBytes() {
    return fading.smallBytes() + kept.unseenSmallBytes();
  }
}
