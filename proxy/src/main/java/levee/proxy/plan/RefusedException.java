package levee.proxy.plan;

/** Carries a refusal from whichever step meets it to the one that records and renders it. */
public final class RefusedException extends RuntimeException {
  private final Refusal refusal;

  public RefusedException(Refusal refusal) {
    super(refusal.text(), null, false, false);
    this.refusal = refusal;
  }

  public RefusedException(RefusalReason reason, String text) {
    this(Refusal.of(reason, text));
  }

  public Refusal refusal() {
    return refusal;
  }
}
