package levee.proxy.plan;

import org.jspecify.annotations.Nullable;

/**
 * What the rules say of a client's statement before it is sized.
 *
 * @param observing whether it is relayed as it is, and a refusal only recorded
 * @param limit the rule whose {@code max_concurrent} applies, if any
 */
public record Access(boolean observing, boolean denied, @Nullable Rule limit) {
  public static Refusal denial() {
    return Refusal.of(
        RefusalReason.DENIED,
        "a rule denies this query, by its client, its table or its form. Ask the operator.");
  }

  public long maxConcurrent() {
    return limit == null ? Long.MAX_VALUE : limit.maxConcurrent().orElseThrow();
  }

  public Refusal overLimit() {
    return Refusal.of(
        RefusalReason.CLIENT_BUSY,
        "a rule limits this client's concurrent queries to %d. Retry when one has ended."
            .formatted(maxConcurrent()));
  }
}
