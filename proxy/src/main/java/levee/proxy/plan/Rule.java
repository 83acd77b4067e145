package levee.proxy.plan;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import levee.model.ledger.Priority;
import levee.proxy.config.InvalidSetting;
import levee.proxy.config.Network;
import levee.proxy.config.Range;
import levee.proxy.config.Share;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code rules}. It applies to a query if all three lists match; an empty list matches
 * everything.
 */
public record Rule(
    @JsonProperty("table") List<String> tables,
    @JsonProperty("client") List<Network> clients,
    @JsonProperty("form") List<String> forms,
    Optional<QuerySettings.Mode> mode,
    Optional<Boolean> deny,
    @Range(min = "1") Optional<Long> maxConcurrent,
    @Share Optional<Double> threshold,
    Optional<Long> maxRows,
    Optional<Priority> priority,
    Optional<Policy.Oversized> oversized,
    Optional<Duration> maxWait,
    Optional<Duration> maxStall) {

  public Rule {
    for (String form : forms) {
      InvalidSetting.require(
          "form",
          form.matches("[0-9a-f]{16}"),
          "write a form's id: the 16 hex digits that 'levee digests' shows");
    }
  }

  /** A rule that lists tables or forms matches no request that has none. */
  boolean matches(@Nullable String table, InetAddress client, @Nullable String formId) {
    return (tables.isEmpty() || (table != null && tables.contains(table)))
        && (forms.isEmpty() || (formId != null && forms.contains(formId)))
        && (clients.isEmpty() || clients.stream().anyMatch(network -> network.contains(client)));
  }

  Access over(Access base) {
    return new Access(
        mode.map(QuerySettings.Mode.OBSERVE::equals).orElse(base.observing()),
        deny.orElse(base.denied()),
        maxConcurrent.isPresent() ? this : base.limit());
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
