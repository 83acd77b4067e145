package levee.proxy.execute;

import java.util.Optional;
import levee.model.cost.Price;
import levee.model.ledger.Claim;
import levee.model.ledger.Footprint;
import levee.model.ledger.Grant;
import levee.protocol.schema.RiakVersion;
import levee.proxy.dispatch.Caller;
import levee.proxy.dispatch.Dispatcher;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalTexts;
import levee.proxy.plan.RefusedException;
import levee.proxy.size.StatementCost;

/**
 * A statement that neither scans nor writes rows, and is so long that the memory to parse it is
 * reserved.
 */
public final class LongStatement {
  /** A shorter statement takes a node a few megabytes at most, and never waits. */
  static final int MIN_BYTES = 4096;

  private final Dispatcher dispatcher;
  private final RiakVersion version;
  private final Caller caller;
  private final boolean enforced;
  private final Price price;

  /** Unless it is enforced, it is charged and sent whether it fits or not. */
  LongStatement(
      Dispatcher dispatcher, RiakVersion version, int sqlBytes, Caller caller, boolean enforced) {
    this.dispatcher = dispatcher;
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
    return Optional.ofNullable(dispatcher.obstacle(version, price, Claim.Turn.NO_WORKER, caller))
        .map(RefusalTexts::longStatement);
  }

  /** Has each try wait for room, and go to the node that has it. */
  <T> Forwarder.Try<T> reserving(Forwarder.Try<T> request) {
    return (node, resent) ->
        dispatcher.sendWithoutWorker(
            caller
                .preferring(node)
                .claim(version, price, price, Claim.Turn.NO_WORKER, Footprint.UNKNOWN),
            caller,
            enforced,
            granted -> request.on(granted, resent),
            denial -> refused(denial, resent));
  }

  private static RefusedException refused(Grant.Denied denial, boolean resent) {
    Refusal refusal = RefusalTexts.longStatement(denial);
    return new RefusedException(
        resent ? refusal.adding("The outcome of a first try is unknown.") : refusal);
  }
}
