package levee.proxy.execute;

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
    Optional<Path> dir,
    @JsonProperty("quota") @Bytes long quotaBytes,
    @JsonProperty("max_result") @Bytes @Range(max = "2GB") long maxResultBytes,
    @Range(min = "1ms") Duration sendTimeout) {}
