package levee.proxy.app;

import java.util.Set;

/**
 * Which settings {@link Levee#reload} applies. Those of Prometheus, security and the fleet apply
 * only if the server was started with that, and the new settings keep it.
 */
final class LiveKeys {
  /** Keys, and whole sections. */
  private static final Set<String> ALWAYS =
      Set.of(
          "nodes",
          "mode",
          "threshold",
          "transcode",
          "oversized",
          "max_wait",
          "limits.quanta",
          "rules",
          "scans",
          "admission");

  private LiveKeys() {}

  static boolean isLive(String key, ServerSettings atStart, ServerSettings changed) {
    String section = key.replaceFirst("\\..*", "");
    boolean certificate = key.matches(".*\\.(cert|key|ca|node_ca)_file");
    return switch (section) {
      case "prometheus" -> keepPrometheus(atStart, changed);
      case "security" -> certificate && keepSecurity(atStart, changed);
      case "ledger" -> certificate && keepLedger(atStart, changed);
      default -> ALWAYS.contains(key) || ALWAYS.contains(section);
    };
  }

  static boolean keepPrometheus(ServerSettings atStart, ServerSettings changed) {
    return atStart.prometheus().url().isPresent() && changed.prometheus().url().isPresent();
  }

  static boolean keepSecurity(ServerSettings atStart, ServerSettings changed) {
    return atStart.security().isPresent() && changed.security().isPresent();
  }

  static boolean keepLedger(ServerSettings atStart, ServerSettings changed) {
    return atStart.fleet().flatMap(old -> changed.fleet().filter(old::hasSameUrl)).isPresent();
  }
}
