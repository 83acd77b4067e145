package levee.proxy.headroom;

import java.util.Optional;
import levee.proxy.config.ConfigException;
import levee.proxy.config.Section;

/**
 * Where headroom comes from.
 *
 * @param budgetBytes a fixed headroom per node
 * @param prometheus present if {@code prometheus.url} is set
 */
public record HeadroomSettings(
    Optional<Long> budgetBytes, Optional<PrometheusSettings> prometheus) {

  /** Reads {@code budget} and {@code prometheus.*} from the top of the configuration. */
  public static HeadroomSettings from(Section root) {
    Optional<Long> budget = root.optionalSize("budget");
    Optional<PrometheusSettings> prometheus = PrometheusSettings.from(root.section("prometheus"));
    root.require(
        "budget",
        budget.isEmpty() || prometheus.isEmpty(),
        "a budget stands in for Prometheus; set only one of the two");
    return new HeadroomSettings(budget, prometheus);
  }

  /** Separate from reading, so that a misspelt key is reported first. */
  public void requireSource() {
    if (budgetBytes.isEmpty() && prometheus.isEmpty()) {
      throw new ConfigException(
          "no source of headroom; give --prometheus URL, or a fixed --budget SIZE per node");
    }
  }
}
