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
    /** A limit of 0 means none: such a container has whatever its machine has left. */
    CADVISOR(
        "clamp_min((container_spec_memory_limit_bytes{} > 0)"
            + " - container_memory_working_set_bytes{}, 0)"
            + " or (container_spec_memory_limit_bytes{} == 0) + on (instance) group_left ()"
            + " (min by (instance) (machine_memory_bytes)"
            + " - max by (instance) (container_memory_working_set_bytes{id=\"/\"}))",
        "container_memory_working_set_bytes{}");

    private final String bytes;
    private final String selector;

    Preset(String bytes, String selector) {
      this.bytes = bytes;
      this.selector = selector;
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
  }

  static boolean isSelector(String promql) {
    return SELECTOR.matcher(promql).matches();
  }

  String sampleTimes() {
    return "timestamp(" + selector + ")";
  }
}
