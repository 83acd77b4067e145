package levee.proxy.headroom;

import java.util.Optional;
import java.util.regex.Pattern;
import levee.proxy.config.Section;

/**
 * The PromQL for headroom.
 *
 * @param bytes an expression for free bytes
 * @param selector the raw series that dates it: {@code timestamp()} of anything else is only the
 *     time of asking
 */
public record HeadroomQuery(String bytes, String selector) {
  private static final String MATCHER = "\\s*\\w+\\s*(=|!=|=~|!~)\\s*(\"[^\"]*\"|'[^']*')\\s*";
  private static final Pattern MATCHERS = Pattern.compile(MATCHER + "(," + MATCHER + ")*,?");
  private static final Pattern SELECTOR =
      Pattern.compile("[a-zA-Z_:][\\w:]*|[\\w:]*\\s*\\{(\"[^\"]*\"|[^\"{}])*}");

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

    HeadroomQuery with(Optional<String> matchers) {
      String filter = matchers.map(text -> "{" + text + "}").orElse("");
      return new HeadroomQuery(bytes.replace("{}", filter), selector.replace("{}", filter));
    }
  }

  static HeadroomQuery from(Section prometheus, boolean ownLabel) {
    Preset preset = prometheus.choice("preset", Preset.NODE_EXPORTER);
    Optional<String> matchers = prometheus.optional("matchers", HeadroomQuery::parseMatchers);
    Optional<String> bytes = prometheus.optionalText("query");
    Optional<String> selector = prometheus.optional("selector", HeadroomQuery::parseSelector);
    if (bytes.isEmpty()) {
      prometheus.require("selector", selector.isEmpty(), "goes with query, which is not set");
      prometheus.require(
          "preset",
          preset != Preset.CADVISOR || matchers.isPresent() || ownLabel,
          "cAdvisor reports every container; pick Riak's with matchers: container=\"riak\"");
      return preset.with(matchers);
    }
    prometheus.require(
        "query",
        preset == Preset.NODE_EXPORTER && matchers.isEmpty(),
        "replaces preset and matchers; remove those");
    prometheus.require(
        "query",
        selector.isPresent() || SELECTOR.matcher(bytes.get()).matches(),
        "an expression has no age of its own; set selector to one of the metrics in it");
    return new HeadroomQuery(bytes.get(), selector.orElse(bytes.get()));
  }

  String sampleTimes() {
    return "timestamp(" + selector + ")";
  }

  private static String parseMatchers(String text) {
    String matchers = text.replaceAll("^\\{|}$", "");
    if (!MATCHERS.matcher(matchers).matches()) {
      throw new IllegalArgumentException("write PromQL label matchers, such as job=\"node\"");
    }
    return matchers;
  }

  private static String parseSelector(String text) {
    if (!SELECTOR.matcher(text).matches()) {
      throw new IllegalArgumentException("write a metric's name, with or without {matchers}");
    }
    return text;
  }
}
