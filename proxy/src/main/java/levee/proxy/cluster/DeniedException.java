package levee.proxy.cluster;

import levee.model.ledger.Grant;

/** One of Levee's own queries was not admitted. */
public final class DeniedException extends Exception {
  private final Grant.Denied denied;

  public DeniedException(Grant.Denied denied) {
    super("not admitted: " + denied.reason(), null, false, false);
    this.denied = denied;
  }

  public Grant.Denied denied() {
    return denied;
  }
}
