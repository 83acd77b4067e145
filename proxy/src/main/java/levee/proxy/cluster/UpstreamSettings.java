package levee.proxy.cluster;

import java.time.Duration;
import levee.proxy.config.Section;

/**
 * The {@code upstream} section.
 *
 * @param connectTimeout how long a node has to accept a connection
 * @param pingInterval how often a healthy node is pinged
 * @param pingTimeout how long a node has to answer a ping before it is down
 * @param replyTimeout how long a node that answers pings may stay silent on a request
 * @param outageWait how long a request waits for any node to be healthy
 * @param easeIn how long a node that was down takes to get its full share of new clients
 */
public record UpstreamSettings(
    Duration connectTimeout,
    Duration pingInterval,
    Duration pingTimeout,
    Duration replyTimeout,
    Duration outageWait,
    Duration easeIn) {

  public static UpstreamSettings from(Section section) {
    return new UpstreamSettings(
        section.positiveDuration("connect_timeout", Duration.ofSeconds(2)),
        section.positiveDuration("ping_interval", Duration.ofSeconds(1)),
        section.positiveDuration("ping_timeout", Duration.ofSeconds(4)),
        section.positiveDuration("reply_timeout", Duration.ofMinutes(10)),
        section.duration("outage_wait", Duration.ofSeconds(2)),
        section.duration("ease_in", Duration.ofSeconds(10)));
  }
}
