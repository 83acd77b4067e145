package levee.proxy.size;

import levee.model.ledger.Grant;

/** One of Levee's own queries was not admitted. */
public final class CountDeniedException extends Exception {
  private final Grant.Denied denied;

  public CountDeniedException(Grant.Denied denied) {
    super("not admitted: " + denied.reason(), null, false, false);
    this.denied = denied;
  }

  public Grant.Denied denied() {
    return denied;
  }
}
