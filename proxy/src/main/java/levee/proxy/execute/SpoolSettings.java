package levee.proxy.execute;

import static levee.proxy.config.InvalidSetting.require;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import levee.proxy.config.Bytes;
import levee.proxy.config.Range;

/**
 * The {@code spool} section.
 *
 * @param maxResultBytes is bounded because clients read a frame's length as a signed 32-bit number
 */
public record SpoolSettings(
    @JsonProperty("dir") Optional<Path> chosenDir,
    @JsonProperty("quota") @Bytes long quotaBytes,
    @JsonProperty("max_result") @Bytes @Range(max = "2GB") long maxResultBytes,
    @Range(min = "1ms") Duration sendTimeout) {

  public SpoolSettings {
    require("quota", quotaBytes >= maxResultBytes, "must be at least max_result");
  }

  public Path dir() {
    return chosenDir.orElseGet(() -> Path.of(System.getProperty("java.io.tmpdir")));
  }
}
