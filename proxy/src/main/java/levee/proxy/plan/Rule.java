package levee.proxy.plan;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import levee.model.ledger.Priority;
import levee.proxy.config.Network;
import levee.proxy.config.Share;

/**
 * One entry of {@code rules}. It applies to a query if both lists match; an empty list matches
 * everything.
 */
public record Rule(
    @JsonProperty("table") List<String> tables,
    @JsonProperty("client") List<Network> clients,
    @Share Optional<Double> threshold,
    Optional<Long> maxRows,
    Optional<Priority> priority,
    Optional<Policy.Oversized> oversized,
    Optional<Duration> maxWait,
    Optional<Duration> maxStall) {

  boolean matches(String table, InetAddress client) {
    return (tables.isEmpty() || tables.contains(table))
        && (clients.isEmpty() || clients.stream().anyMatch(network -> network.contains(client)));
  }

  Policy over(Policy base) {
    return new Policy(
        threshold.orElse(base.threshold()),
        maxRows.orElse(base.maxRows()),
        priority.orElse(base.priority()),
        oversized.orElse(base.oversized()),
        base.transcode(),
        maxWait.orElse(base.maxWait()),
        maxStall.or(base::maxStall));
  }
}
