package levee.proxy.cluster;

import java.time.Duration;
import levee.proxy.config.Range;

/** The {@code upstream} section: the timing of connections to nodes. */
public record UpstreamSettings(
    @Range(min = "1ms") Duration connectTimeout,
    @Range(min = "1ms") Duration pingInterval,
    @Range(min = "1ms") Duration pingTimeout,
    @Range(min = "1ms") Duration replyTimeout,
    Duration outageWait,
    Duration easeIn) {}
