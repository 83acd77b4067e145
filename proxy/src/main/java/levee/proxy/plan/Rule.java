package levee.proxy.plan;

import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import levee.model.ledger.Priority;
import levee.proxy.config.Network;
import levee.proxy.config.Section;

/**
 * One entry of {@code rules}. It applies to a query if both lists match; an empty list matches
 * everything.
 */
record Rule(
    List<String> tables,
    List<Network> clients,
    Optional<Double> threshold,
    Optional<Long> maxRows,
    Optional<Priority> priority,
    Optional<Policy.Oversized> oversized) {

  static Rule from(Section section) {
    return new Rule(
        section.list("table", name -> name),
        section.list("client", Network::parse),
        section.optionalFraction("threshold"),
        section.optionalCount("max_rows"),
        section.optionalChoice("priority", Priority.class),
        section.optionalChoice("oversized", Policy.Oversized.class));
  }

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
        base.transcode());
  }
}
