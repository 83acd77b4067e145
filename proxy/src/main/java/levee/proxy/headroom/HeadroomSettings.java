package levee.proxy.headroom;

import java.util.Optional;
import levee.proxy.config.ConfigException;

/**
 * Where headroom comes from.
 *
 * @param budgetBytes a fixed headroom per node
 * @param prometheus present if {@code prometheus.url} is set
 */
public record HeadroomSettings(
    Optional<Long> budgetBytes, Optional<PrometheusSettings> prometheus) {

  /** Separate from reading, so that a misspelt key is reported first. */
  public void requireSource() {
    if (budgetBytes.isEmpty() && prometheus.isEmpty()) {
      throw new ConfigException(
          "no source of headroom; give --prometheus URL, or a fixed --budget SIZE per node,"
              + " or set prometheus.url or budget in the file");
    }
  }
}
