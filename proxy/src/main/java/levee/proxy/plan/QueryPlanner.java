package levee.proxy.plan;

import java.time.Duration;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import levee.model.ledger.Grant;
import levee.model.ledger.Reason;
import levee.protocol.merge.SlicePlan;
import levee.protocol.sql.Scan;
import org.jspecify.annotations.Nullable;

/**
 * Plans one scan. Enforcing, observing and explaining all ask this, and so cannot disagree.
 *
 * @param covered whether the query has a cover context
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

  /** Refusals that a shorter range would cure. */
  private static final Set<RefusalReason> FOR_SIZE =
      EnumSet.of(RefusalReason.TOO_LARGE, RefusalReason.STALLS_NODE, RefusalReason.TOO_MANY_QUANTA);

  /** Refusals that slices get round, since they are small and have a deadline of their own. */
  private static final Set<RefusalReason> FOR_NOW =
      EnumSet.of(RefusalReason.HEADROOM_UNKNOWN, RefusalReason.MEMORY_BUSY, RefusalReason.COUNTING);

  /** If not, the plan is the same for any size, and no time should be spent on finding it. */
  public boolean dependsOnSize() {
    // Riak's limit is on whole quanta, and a range can touch one more than it spans.
    return scan.quanta() - 1 <= settings.maxQuanta();
  }

  public Plan plan(Size size) {
    Refusal objection = objection(size);
    return objection == null ? new Plan.Whole(size) : sliceOrRefuse(size, objection);
  }

  /** The plan once the ledger has found no room for the whole. */
  public Plan afterDenial(Size size, Grant.Denied denial) {
    // Such a price is a bound on a range that was not counted in time. The query may be tiny.
    boolean guessed =
        denial.reason().temporary()
            && denial.reason() != Reason.NO_NODE
            && size.prediction().basis() == Prediction.Basis.PLAUSIBLE
            && scan.range() != null
            && size.heavy();
    return sliceOrRefuse(size, guessed ? texts().counting(size) : texts().denied(size, denial));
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

  private @Nullable Refusal objection(Size size) {
    if (!dependsOnSize()) {
      return texts().tooManyQuanta(settings.maxQuanta());
    }
    Prediction prediction = size.prediction();
    if (prediction.rows() > policy.maxRows() && prediction.basis() != Prediction.Basis.COUNTING) {
      return texts().overCap(size, policy.maxRows());
    }
    if (size.quarantined()) {
      return quarantined(size);
    }
    return switch (prediction.basis()) {
      case COUNTED, PLAUSIBLE -> null;
      case AT_LEAST -> tooLarge(size);
      case COUNTING -> texts().counting(size);
      case FAILED ->
          texts().countFailed(size, Objects.requireNonNull(prediction.failure()).refusal());
    };
  }

  /** A price that is only a floor is never admitted, even if headroom has risen since. */
  private Refusal tooLarge(Size size) {
    Grant.Denied denial = capacity.obstacle(size);
    return denial != null && !denial.reason().temporary()
        ? texts().denied(size, denial)
        : texts().counting(size);
  }

  private Plan sliceOrRefuse(Size size, Refusal refusal) {
    RefusalReason reason = refusal.reason();
    // A scan whose rows are not all counted cannot be held to a cap.
    boolean evadesCap =
        policy.maxRows() != Policy.NO_CAP
            && (reason == RefusalReason.COUNTING || reason == RefusalReason.TOO_MANY_QUANTA);
    if (policy.oversized() == Policy.Oversized.REFUSE
        || evadesCap
        || !(FOR_SIZE.contains(reason) || FOR_NOW.contains(reason))) {
      return new Plan.Refuse(size, refusal);
    }
    Optional<String> obstacle = obstacleToSlicing();
    if (obstacle.isEmpty()) {
      return new Plan.Sliced(size, refusal);
    }
    return new Plan.Refuse(
        size,
        FOR_SIZE.contains(reason)
            ? refusal.adding("It cannot be sliced, since " + obstacle.get() + ".")
            : refusal);
  }

  private Optional<String> obstacleToSlicing() {
    return covered
        ? Optional.of("it has a cover context")
        : SlicePlan.obstacle(scan, slicing.mergeBytes()).or(this::tooLongToSlice);
  }

  private Optional<String> tooLongToSlice() {
    SlicePlan slices = new SlicePlan(scan, slicing.mergeBytes());
    long quanta = slices.quantum().subqueries(slices.range());
    return slices.mayStopEarly() || quanta <= slicing.deadline().dividedBy(EMPTY_QUANTUM)
        ? Optional.empty()
        : Optional.of("its " + quanta + " quanta cannot be read within slicing.deadline");
  }

  private RefusalTexts texts() {
    return new RefusalTexts(scan, capacity);
  }
}
