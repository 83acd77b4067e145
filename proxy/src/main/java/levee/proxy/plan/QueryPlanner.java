package levee.proxy.plan;

import java.time.Duration;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import levee.model.ledger.Grant;
import levee.protocol.merge.NodeCrashes;
import levee.protocol.merge.SlicePlan;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.Scan;
import org.jspecify.annotations.Nullable;

/**
 * Plans one scan. Enforcing, observing and explaining all ask this, and so cannot disagree.
 *
 * @param covered whether its range comes from a cover context
 */
public record QueryPlanner(
    Scan scan,
    boolean covered,
    Policy policy,
    QuerySettings settings,
    SliceSettings slicing,
    Capacity capacity) {
  /** What Riak takes to find a quantum empty. */
  private static final Duration EMPTY_QUANTUM = Duration.ofNanos(200_000);

  /** Riak's query buffer writes a row in 0.4 ms, and blocks the node's other queries meanwhile. */
  private static final Duration HARMLESS_STALL = Duration.ofMillis(20);

  /** Riak TS 3.0's is faster, but holds its rows in memory for 5 s after the reservation ends. */
  private static final long MAX_ROWS_LEFT_IN_BUFFER = 50;

  /** Refusals that a shorter range would cure. */
  private static final Set<RefusalReason> FOR_SIZE =
      EnumSet.of(RefusalReason.TOO_LARGE, RefusalReason.TOO_MANY_QUANTA);

  /** Refusals that slices get round, since they are small and have a deadline of their own. */
  private static final Set<RefusalReason> FOR_NOW =
      EnumSet.of(RefusalReason.HEADROOM_UNKNOWN, RefusalReason.MEMORY_BUSY, RefusalReason.COUNTING);

  public Plan plan(Size size) {
    Optional<String> crash = NodeCrashes.ofStatement(scan);
    Optional<String> obstacle = crash.flatMap(cause -> obstacleToMerging());
    if (obstacle.isPresent()) {
      Refusal harmful = Refusal.of(RefusalReason.HARMFUL, crash.orElseThrow() + ".");
      return new Plan.Refuse(size, harmful.adding(cannotBeSliced(obstacle.get())));
    }
    if (!SlicePlan.mayStopEarly(scan) && spansTooMany(scan.quanta())) {
      return afterTooManyQuanta(size);
    }
    if (size.rows().atLeast() > policy.maxRows()) {
      return new Plan.Refuse(size, texts().overCap(size, policy.maxRows()));
    }
    if (size.quarantined()) {
      return new Plan.Refuse(size, quarantined(size));
    }
    Grant.Denied denial =
        size.floor().bytes() > capacity.ceilingBytes() ? capacity.obstacle(size.floor()) : null;
    if (denial != null) {
      return afterDenial(size, denial);
    }
    if (crash.isPresent()) {
      return new Plan.Sliced(
          size,
          Refusal.of(RefusalReason.HARMFUL, "Levee computes the result, since " + crash.get()));
    }
    if (scan.shape().buffered() && obstacleToMerging().isEmpty() && isTooManyToBuffer(size)) {
      return new Plan.Sliced(
          size,
          Refusal.of(
              RefusalReason.STALLS_NODE,
              "Levee sorts and limits the rows, since Riak's query buffer is slow"));
    }
    return new Plan.Whole(size);
  }

  private boolean isTooManyToBuffer(Size size) {
    return size.bound().stallNanos() > HARMLESS_STALL.toNanos()
        || (scan.version() != RiakVersion.TS_1_5 && size.rows().atMost() > MAX_ROWS_LEFT_IN_BUFFER);
  }

  /** Whether more would be known of the plan if the estimate were borne out by samples. */
  public boolean isWorthSampling(Size size) {
    boolean mayBeRefused =
        policy.oversized() == Policy.Oversized.REFUSE && scan.shape().limit().isEmpty();
    return size.rows().basis() != Size.Basis.COUNTED
        && !SlicePlan.mayStopEarly(scan)
        && (size.rows().estimate() > policy.maxRows()
            || (mayBeRefused && size.price().bytes() > capacity.ceilingBytes()));
  }

  /** Riak's limit is on whole quanta, and a range can touch one more than it spans. */
  public boolean spansTooMany(long quanta) {
    return quanta - 1 > settings.maxQuanta();
  }

  /** The plan for a scan that spans too many quanta, or has read too many without an end. */
  public Plan afterTooManyQuanta(Size size) {
    return sliceOrRefuse(size, texts().tooManyQuanta(settings.maxQuanta()));
  }

  /** The plan once the ledger has found no room for the whole, or for a step of it. */
  public Plan afterDenial(Size size, Grant.Denied denial) {
    return sliceOrRefuse(size, texts().denied(size, denial));
  }

  /** The plan once the time is up, and no probe was fast enough to bound the next step. */
  public Plan afterSlowProbes(Size size) {
    return sliceOrRefuse(size, texts().unsized(size));
  }

  /** The plan once Riak's own limits have rejected the whole; null to pass that error on. */
  public Plan.@Nullable Sliced afterRiaksLimit(Size size) {
    Refusal tooLarge = Refusal.of(RefusalReason.TOO_LARGE, "past Riak's own limits");
    return sliceOrRefuse(size, tooLarge) instanceof Plan.Sliced sliced ? sliced : null;
  }

  /** For a scan that is quarantined, or has become so while it waited. */
  public Refusal quarantined(Size size) {
    return texts().quarantined(size, settings.quarantine());
  }

  /** For a part that may be too large for any node, and cannot be made smaller. */
  public Refusal uncuttable(Size part) {
    TimeRange range = part.scan().range();
    String cause =
        range == null || range.fromMs() == range.toMs()
            ? "one millisecond of its range holds too many rows"
            : "its statement is so long that parsing it takes most of the free memory";
    return texts().mayBeTooLarge(part).adding(cannotBeSliced(obstacleToCutting().orElse(cause)));
  }

  private Plan sliceOrRefuse(Size size, Refusal refusal) {
    RefusalReason reason = refusal.reason();
    if (policy.oversized() == Policy.Oversized.REFUSE
        || !(FOR_SIZE.contains(reason) || FOR_NOW.contains(reason))) {
      return new Plan.Refuse(size, refusal);
    }
    Optional<String> obstacle = obstacleToCutting().or(this::tooLongToSlice);
    if (obstacle.isEmpty()) {
      return new Plan.Sliced(size, refusal);
    }
    return new Plan.Refuse(
        size, FOR_SIZE.contains(reason) ? refusal.adding(cannotBeSliced(obstacle.get())) : refusal);
  }

  private static String cannotBeSliced(String obstacle) {
    return "It cannot be sliced, since " + obstacle + ".";
  }

  private Optional<String> obstacleToCutting() {
    if (scan.range() == null) {
      return Optional.of("its table has no quantum");
    }
    return obstacleToMerging();
  }

  /** Why Levee cannot make the query's result from plain slices, if it cannot. */
  public Optional<String> obstacleToMerging() {
    if (covered && scan.quanta() > 1) {
      // Riak reads only what one vnode holds of such a range.
      return Optional.of("its cover context spans several quanta");
    }
    return SlicePlan.obstacle(scan);
  }

  private Optional<String> tooLongToSlice() {
    long quanta = new SlicePlan(scan).slice().quanta();
    return SlicePlan.mayStopEarly(scan) || quanta <= slicing.deadline().dividedBy(EMPTY_QUANTUM)
        ? Optional.empty()
        : Optional.of("its " + quanta + " quanta cannot be read within slicing.deadline");
  }

  private RefusalTexts texts() {
    return new RefusalTexts(scan, capacity);
  }
}
