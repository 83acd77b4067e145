package levee.proxy.plan;

/** What to do with a scan. */
public sealed interface Plan {
  Size size();

  /** Send it in one piece if that can be bounded, and else in slices until its size is known. */
  record Whole(Size size) implements Plan {}

  /** Ask it in slices of time. The cause is what stood against it in one piece. */
  record Sliced(Size size, Refusal cause) implements Plan {}

  record Refuse(Size size, Refusal refusal) implements Plan {}
}
