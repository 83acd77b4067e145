package levee.proxy.query;

import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import levee.model.ledger.Admission;
import levee.model.ledger.Claim;
import levee.model.ledger.Grant;
import levee.protocol.sql.Scan;
import levee.proxy.execute.Slicer;
import levee.proxy.plan.Policy;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;
import org.jspecify.annotations.Nullable;

/**
 * The rulings that enforcing, observing and explaining share. None reserves or records anything.
 */
final class Judge {
  /** Refusals that a shorter range would cure. */
  private static final Set<RefusalReason> FOR_SIZE =
      EnumSet.of(RefusalReason.TOO_LARGE, RefusalReason.STALLS_NODE, RefusalReason.TOO_MANY_QUANTA);

  /** Refusals that slices get round, since they are small and have a deadline of their own. */
  private static final Set<RefusalReason> FOR_NOW =
      EnumSet.of(RefusalReason.HEADROOM_UNKNOWN, RefusalReason.MEMORY_BUSY, RefusalReason.COUNTING);

  private final Objections objections;
  private final Admission admission;
  private final Slicer slicer;

  Judge(Objections objections, Admission admission, Slicer slicer) {
    this.objections = objections;
    this.admission = admission;
    this.slicer = slicer;
  }

  /** What stands against a query at this moment, if anything. */
  @Nullable Refusal dryRun(Inquiry inquiry, Appraisal appraisal) {
    Refusal refusal = objections.beforeAdmission(appraisal);
    if (refusal != null) {
      return refusal;
    }
    Claim claim = appraisal.claim(inquiry.client(), inquiry.preferredNode(), 0);
    Grant.Denied denied = admission.preview(claim).obstacle();
    return denied == null ? null : objections.denied(appraisal, denied);
  }

  /** The refusal as it stands, or null if the scan is to be sliced in its place. */
  @Nullable Refusal unlessSliced(Inquiry inquiry, Scan scan, Policy policy, Refusal refusal) {
    RefusalReason outcome = refusal.outcome();
    // A scan whose rows are not all counted cannot be held to a cap.
    boolean evadesCap =
        policy.maxRows() != Policy.NO_CAP
            && (outcome == RefusalReason.COUNTING || outcome == RefusalReason.TOO_MANY_QUANTA);
    if (policy.oversized() == Policy.Oversized.REFUSE
        || evadesCap
        || !(FOR_SIZE.contains(outcome) || FOR_NOW.contains(outcome))) {
      return refusal;
    }
    Optional<String> obstacle = slicer.obstacle(scan, inquiry.query().cover() != null);
    if (obstacle.isEmpty()) {
      return null;
    }
    return FOR_SIZE.contains(outcome)
        ? refusal.adding("It cannot be sliced, since " + obstacle.get() + ".")
        : refusal;
  }
}
