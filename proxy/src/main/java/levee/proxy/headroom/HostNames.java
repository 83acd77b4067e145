package levee.proxy.headroom;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;

/** The addresses of host names. Lookups run aside, so that a slow DNS server stalls no poll. */
final class HostNames {
  private static final int MAX_NAMES = 256;
  private static final long PATIENCE_MILLIS = 500;
  private static final long REFRESH_NANOS = Duration.ofMinutes(1).toNanos();

  /** The addresses last found, and the lookup that will replace them. */
  private record Entry(Set<String> previous, CompletableFuture<Set<String>> lookup, long atNanos) {
    Set<String> addresses() {
      Set<String> found = lookup.getNow(previous);
      return found.isEmpty() ? previous : found;
    }
  }

  private final Map<String, Entry> entries = new HashMap<>();
  private final Function<String, Set<String>> resolver;
  private final Executor executor;
  private final LongSupplier clock;

  HostNames(Function<String, Set<String>> resolver, Executor executor, LongSupplier clock) {
    this.resolver = resolver;
    this.executor = executor;
    this.clock = clock;
  }

  /** One spelling for each host: lower case, IPv6 shortened, and localhost for its addresses. */
  static String canonical(String host) {
    InetAddress literal = NetUtil.createInetAddressFromIpAddressString(host);
    String name =
        literal != null
            ? NetUtil.toAddressString(literal)
            : host.toLowerCase(Locale.ROOT).replaceFirst("\\.$", "");
    // Not all of 127/8: several nodes on one machine are often told apart by those addresses.
    return name.equals("127.0.0.1") || name.equals("::1") ? "localhost" : name;
  }

  static Set<String> resolveWithSystem(String host) {
    try {
      return Arrays.stream(InetAddress.getAllByName(host))
          .map(address -> canonical(NetUtil.toAddressString(address)))
          .collect(Collectors.toSet());
    } catch (UnknownHostException e) {
      return Set.of();
    }
  }

  /** Starts the lookups that are due, and waits briefly for them. */
  synchronized void lookUp(Collection<String> hosts) {
    long now = clock.getAsLong();
    entries.entrySet().removeIf(e -> isDue(e.getValue(), now) && !hosts.contains(e.getKey()));
    List<String> due =
        hosts.stream()
            .filter(host -> !isAddress(host))
            .filter(host -> !entries.containsKey(host) || isDue(entries.get(host), now))
            .distinct()
            .toList();
    CompletableFuture<?> all = CompletableFuture.completedFuture(null);
    for (String host : due) {
      if (entries.size() < MAX_NAMES || entries.containsKey(host)) {
        var lookup = CompletableFuture.supplyAsync(() -> resolver.apply(host), executor);
        entries.put(host, new Entry(addresses(host), lookup, now));
        all = CompletableFuture.allOf(all, lookup);
      }
    }
    all.completeOnTimeout(null, PATIENCE_MILLIS, MILLISECONDS).join();
  }

  /** What is known so far of a canonical host. */
  synchronized Set<String> addresses(String host) {
    if (isAddress(host)) {
      return Set.of(host);
    }
    Entry entry = entries.get(host);
    return entry == null ? Set.of() : entry.addresses();
  }

  private static boolean isDue(Entry entry, long now) {
    return entry.lookup().isDone() && now - entry.atNanos() > REFRESH_NANOS;
  }

  private static boolean isAddress(String host) {
    return host.equals("localhost") || NetUtil.createByteArrayFromIpAddressString(host) != null;
  }
}
