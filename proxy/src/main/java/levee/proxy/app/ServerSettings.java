package levee.proxy.app;

import static levee.proxy.config.InvalidSetting.require;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import levee.model.ledger.Priority;
import levee.proxy.admin.AdminSettings;
import levee.proxy.cluster.SecuritySettings;
import levee.proxy.cluster.UpstreamSettings;
import levee.proxy.config.Bytes;
import levee.proxy.config.Config;
import levee.proxy.config.ConfigException;
import levee.proxy.config.HostPort;
import levee.proxy.config.HttpAddress;
import levee.proxy.config.InvalidSetting;
import levee.proxy.config.Network;
import levee.proxy.config.Range;
import levee.proxy.config.Secret;
import levee.proxy.config.Share;
import levee.proxy.door.ClientLimits;
import levee.proxy.door.UnpricedCaps;
import levee.proxy.execute.SpoolSettings;
import levee.proxy.fleet.FleetSettings;
import levee.proxy.headroom.HeadroomSettings;
import levee.proxy.headroom.PrometheusKeys;
import levee.proxy.plan.Policy;
import levee.proxy.plan.QuerySettings;
import levee.proxy.plan.Rule;
import levee.proxy.plan.SliceSettings;
import levee.proxy.size.RowSettings;

/** Every setting of the server, in the shape of {@code config/levee.yaml}, which explains each. */
public record ServerSettings(
    List<HostPort> nodes,
    @Bytes Optional<Long> budget,
    PrometheusKeys prometheus,
    HostPort listen,
    Optional<HttpAddress> httpListen,
    @Range(min = "1", max = "65535") int nodeHttpPort,
    Optional<HostPort> advertise,
    @JsonProperty("proxy_protocol_from") List<Network> balancers,
    AdminSettings admin,
    Optional<Path> stateDir,
    @Range(max = "1024") int threads,
    Duration stopWait,
    QuerySettings.Mode mode,
    @Share double threshold,
    Policy.Oversized oversized,
    boolean transcode,
    Duration maxWait,
    List<Rule> rules,
    UnpricedCaps scans,
    FleetSettings.Keys ledger,
    @JsonProperty("security") SecuritySettings.Keys securityKeys,
    Duration quarantine,
    AdmissionSettings admission,
    RowSettings rows,
    SliceSettings slicing,
    SpoolSettings spool,
    UpstreamSettings upstream,
    ClientLimits limits) {

  public ServerSettings {
    nodes = List.copyOf(nodes);
    balancers = List.copyOf(balancers);
    rules = List.copyOf(rules);
    Set<HostPort> seen = new HashSet<>();
    nodes.forEach(node -> require("nodes", seen.add(node), node + " is listed twice"));
    require(
        "budget",
        budget.isEmpty() || prometheus.url().isEmpty(),
        "a budget stands in for Prometheus; set only one of the two");
    // Not in AdminSettings, since a client leaves it to the server to ask for a token.
    require(
        "admin.address",
        admin.address().isLoopback() || admin.token().isPresent(),
        "an address other than localhost needs a token; set LEVEE_ADMIN_TOKEN or admin.token_file");
    admin.token().ifPresent(ServerSettings::requireUsable);
  }

  public static ServerSettings from(Config config) {
    return config.bind(ServerSettings.class);
  }

  private static void requireUsable(Secret adminToken) {
    try {
      var unused = adminToken.readToken();
    } catch (IOException e) {
      throw new InvalidSetting("admin.token", String.valueOf(e.getMessage()));
    }
  }

  public HeadroomSettings headroom() {
    return new HeadroomSettings(budget, prometheus.settings());
  }

  public QuerySettings queries() {
    Policy base =
        new Policy(
            threshold,
            Policy.NO_CAP,
            Priority.NORMAL,
            oversized,
            transcode,
            maxWait,
            Optional.empty());
    return new QuerySettings(mode, quarantine, limits.quanta(), limits.sql(), base, rules, null);
  }

  /** The temporary directory is the last resort, since it is often in memory. */
  public Path spoolDir() {
    return spool
        .dir()
        .or(() -> stateDir.map(state -> state.resolve("spool")))
        .orElseGet(() -> Path.of(System.getProperty("java.io.tmpdir")));
  }

  /** Empty for a Levee that runs alone. */
  public Optional<FleetSettings> fleet() {
    return ledger.settings();
  }

  /** Empty if the cluster is not secured. */
  public Optional<SecuritySettings> security() {
    return securityKeys.settings();
  }

  /** Checks for what has no default. */
  public void requireComplete() {
    if (nodes.isEmpty()) {
      throw new ConfigException(
          "no node is named; give --node HOST:PORT for each Riak TS node, or set nodes in the file");
    }
    headroom().requireSource();
  }
}
