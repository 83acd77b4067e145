package levee.proxy.headroom;

import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The PromQL for headroom.
 *
 * @param bytes an expression for free bytes
 * @param selector the raw series that dates it: {@code timestamp()} of anything else is only the
 *     time of asking
 */
public record HeadroomQuery(String bytes, String selector) {
  private static final String MATCHER = "\\s*\\w+\\s*(=|!=|=~|!~)\\s*(\"[^\"]*\"|'[^']*')\\s*";

  // The repeats are possessive, since a greedy group takes a stack frame for each repeat.
  private static final Pattern MATCHERS = Pattern.compile(MATCHER + "(," + MATCHER + ")*+,?");
  private static final Pattern SELECTOR =
      Pattern.compile("[a-zA-Z_:][\\w:]*|[\\w:]*\\s*\\{(\"[^\"]*\"|[^\"{}])*+}");

  /** Queries for the usual exporters. {@code {}} marks where the operator's matchers go. */
  enum Preset {
    NODE_EXPORTER("node_memory_MemAvailable_bytes{}", "node_memory_MemAvailable_bytes{}"),
    /** Before version 0.16, names had no unit. */
    NODE_EXPORTER_OLD("node_memory_MemAvailable{}", "node_memory_MemAvailable{}"),
    /** What is left if used memory is total - free - cached. */
    FREE_AND_CACHED(
        "node_memory_MemFree_bytes{} + node_memory_Cached_bytes{}", "node_memory_MemFree_bytes{}"),
    FREE_AND_CACHED_OLD("node_memory_MemFree{} + node_memory_Cached{}", "node_memory_MemFree{}"),
    CADVISOR(ContainerQuery.BYTES, ContainerQuery.SELECTOR);

    private final String bytes;
    private final String selector;

    Preset(String bytes, String selector) {
      this.bytes = bytes;
      this.selector = selector;
    }

    String metric() {
      return with(Optional.empty()).metric();
    }

    HeadroomQuery with(Optional<Matchers> matchers) {
      String filter = matchers.map(given -> "{" + given.text() + "}").orElse("");
      return new HeadroomQuery(bytes.replace("{}", filter), selector.replace("{}", filter));
    }
  }

  /** PromQL label matchers, without their braces. */
  record Matchers(String text) {
    static Matchers parse(String text) {
      String bare = text.replaceAll("^\\{|}$", "");
      if (!MATCHERS.matcher(bare).matches()) {
        throw new IllegalArgumentException("write PromQL label matchers, such as job=\"node\"");
      }
      return new Matchers(bare);
    }

    @Override
    public String toString() {
      return text;
    }
  }

  static boolean isSelector(String promql) {
    return SELECTOR.matcher(promql).matches();
  }

  /** The selector's metric; empty if it has only matchers. */
  String metric() {
    return selector.replaceFirst("(?s)\\s*\\{.*", "");
  }

  /** Prometheus stamps a sample when it scrapes, unless the exporter has, as cAdvisor does. */
  boolean isStampedByExporter() {
    return metric().startsWith("container_");
  }

  String adviceOnNoValue(String label) {
    String matchers = selector.substring(metric().length());
    return bytes.equals(ContainerQuery.BYTES.replace("{}", matchers))
        ? "neither cAdvisor nor kube-state-metrics shows a memory limit for the container;"
            + " if it has none, use the preset node_exporter"
        : "it must keep the label " + label + ": " + bytes;
  }

  String sampleTimes() {
    return "timestamp(" + selector + ")";
  }
}
