package levee.proxy.door;

import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** The limiter of each kind of unpriced scan, which all doors share. */
public final class UnpricedLimiters {
  private final Map<UnpricedKind, UnpricedRequestLimiter> byKind =
      new EnumMap<>(UnpricedKind.class);

  public UnpricedLimiters(Supplier<RelaySettings> settings) {
    for (UnpricedKind kind : UnpricedKind.values()) {
      byKind.put(kind, new UnpricedRequestLimiter(kind, settings));
    }
  }

  /** Runs a request once it has a place, which it holds until its reply ends. */
  public CompletableFuture<?> run(
      UnpricedKind kind, Client client, Supplier<CompletableFuture<?>> request) {
    return Objects.requireNonNull(byKind.get(kind)).run(client, request);
  }
}
