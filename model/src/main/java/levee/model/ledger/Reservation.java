package levee.model.ledger;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import levee.model.cost.Price;
import org.jspecify.annotations.Nullable;

/** A worker and memory held for one query. Only its first release counts, from any thread. */
public final class Reservation {
  private final Admission admission;
  private final int node;
  final Claim claim;
  final Lane lane;

  /** How many nodes there were when it was made. */
  final int nodeCount;

  /** A large query's entry in each node's memory, in node order. Small ones are only summed. */
  List<NodeMemory.Charge> charges;

  /** In a fleet: the shared ledger's answer, and {@link PeerCharges#changes} when it was asked. */
  @Nullable CompletableFuture<?> recorded;

  long peerChanges;

  boolean released;

  Reservation(
      Admission admission,
      int node,
      int nodeCount,
      Claim claim,
      Lane lane,
      List<NodeMemory.Charge> charges) {
    this.admission = admission;
    this.node = node;
    this.nodeCount = nodeCount;
    this.claim = claim;
    this.lane = lane;
    this.charges = charges;
  }

  /** The node to send the query to. */
  public int node() {
    return node;
  }

  public Price price() {
    return claim.price();
  }

  public Footprint footprint() {
    return claim.footprint();
  }

  public void release(Ending ending) {
    admission.release(this, ending, claim.price());
  }

  /**
   * Releases as {@link Ending#REPLIED}, at the price that the reply showed to be the true one. A
   * count is reserved at the highest plausible density, but only the rows it found linger.
   */
  public void settle(Price actual) {
    admission.release(this, Ending.REPLIED, actual);
  }

  /** For one that had to be released before its reply ended: charges what it was short by. */
  public void correct(Price actual) {
    admission.correct(this, actual);
  }
}
