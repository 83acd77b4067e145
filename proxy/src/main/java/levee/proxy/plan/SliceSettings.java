package levee.proxy.plan;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import levee.proxy.config.Bytes;
import levee.proxy.config.Range;

/** The {@code slicing} section. */
public record SliceSettings(
    @JsonProperty("slice_size") @Bytes @Range(min = "1MB") long sliceBytes,
    @Range(max = "100") double rest,
    @Range(min = "1ms") Duration deadline,
    @Range(min = "1", max = "1024") int maxQueries,
    @JsonProperty("merge_memory") @Bytes long mergeBytes) {}
