package levee.proxy.execute;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import levee.model.cost.Price;
import levee.model.ledger.Admission;
import levee.model.ledger.Claim;
import levee.model.ledger.Ending;
import levee.model.ledger.Footprint;
import levee.model.ledger.Grant;
import levee.model.ledger.Reservation;
import levee.protocol.schema.RiakVersion;
import levee.proxy.cluster.Failures;
import levee.proxy.cluster.NodeException;
import levee.proxy.dispatch.Caller;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalTexts;
import levee.proxy.plan.RefusedException;
import levee.proxy.size.StatementCost;
import org.jspecify.annotations.Nullable;

/**
 * A statement that neither scans nor writes rows, and is so long that the memory to parse it is
 * reserved.
 */
public final class LongStatement {
  /** A shorter statement takes a node a few megabytes at most, and never waits. */
  static final int MIN_BYTES = 4096;

  private final Admission admission;
  private final RiakVersion version;
  private final Caller caller;
  private final boolean enforced;
  private final Price price;

  /** Unless it is enforced, it is charged and sent whether it fits or not. */
  LongStatement(
      Admission admission, RiakVersion version, int sqlBytes, Caller caller, boolean enforced) {
    this.admission = admission;
    this.version = version;
    this.caller = caller;
    this.enforced = enforced;
    StatementCost cost = StatementCost.atMost(sqlBytes);
    price = new Price(cost.bytes(), 0, cost.nanos(), 0);
  }

  /** False in observe mode. */
  public boolean isEnforced() {
    return enforced;
  }

  /** Why it would be refused now, if it had no time to wait. */
  public Optional<Refusal> objection() {
    return Optional.ofNullable(admission.preview(claim(caller.preferredNode())).obstacle())
        .map(RefusalTexts::longStatement);
  }

  /** Has each try wait for room, and go to the node that has it. */
  <T> Forwarder.Try<T> reserving(Forwarder.Try<T> request) {
    return (node, resent) ->
        grant(node)
            .thenCompose(
                grant -> {
                  Reservation reservation = reservation(grant, resent);
                  return completedFuture(reservation.node())
                      .thenCompose(granted -> request.on(granted, resent))
                      .whenComplete((reply, failure) -> reservation.release(ending(failure)));
                });
  }

  private CompletableFuture<Grant> grant(int node) {
    return enforced
        ? caller.resume(admission.request(claim(node)))
        : completedFuture(new Grant.Granted(admission.charge(claim(node), node)));
  }

  private static Reservation reservation(Grant grant, boolean resent) {
    if (grant instanceof Grant.Denied denied) {
      Refusal refusal = RefusalTexts.longStatement(denied);
      throw new RefusedException(
          resent ? refusal.adding("The outcome of a first try is unknown.") : refusal);
    }
    return ((Grant.Granted) grant).reservation();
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

  private Claim claim(int node) {
    return caller
        .preferring(node)
        .claim(version, price, price, Claim.Turn.NO_WORKER, Footprint.UNKNOWN);
  }
}
