package levee.proxy.app;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import levee.proxy.admin.AdminSettings;
import levee.proxy.cluster.SecuritySettings;
import levee.proxy.cluster.UpstreamSettings;
import levee.proxy.config.Config;
import levee.proxy.config.ConfigException;
import levee.proxy.config.HostPort;
import levee.proxy.config.Network;
import levee.proxy.config.Section;
import levee.proxy.door.pb.ClientLimits;
import levee.proxy.door.pb.UnpricedCaps;
import levee.proxy.execute.SpoolSettings;
import levee.proxy.fleet.FleetSettings;
import levee.proxy.headroom.HeadroomSettings;
import levee.proxy.plan.QuerySettings;
import levee.proxy.plan.SliceSettings;
import levee.proxy.size.RowSettings;

/**
 * Every setting of the server.
 *
 * @param advertise the address put in coverage plans; by default the one that the client reached
 * @param balancers ({@code proxy_protocol_from}) who must send a PROXY protocol header
 * @param threads event loops; 0 means one for each core
 * @param stopWait how long requests under way may take to finish after a signal to stop
 */
public record ServerSettings(
    List<HostPort> nodes,
    HostPort listen,
    Optional<HostPort> advertise,
    List<Network> balancers,
    Optional<Path> stateDir,
    int threads,
    Duration stopWait,
    AdminSettings admin,
    HeadroomSettings headroom,
    QuerySettings guard,
    AdmissionSettings admission,
    RowSettings rows,
    SpoolSettings spool,
    UpstreamSettings upstream,
    ClientLimits limits,
    UnpricedCaps scans,
    SliceSettings slicing,
    Optional<FleetSettings> fleet,
    Optional<SecuritySettings> security) {
  private static final int RIAK_PORT = 8087;

  /** Reads every key, and rejects any other. */
  public static ServerSettings from(Config config) {
    Section root = config.root();
    ServerSettings settings =
        new ServerSettings(
            root.addresses("nodes", RIAK_PORT),
            root.address("listen", new HostPort("", RIAK_PORT)),
            root.optional("advertise", ServerSettings::advertised),
            root.list("proxy_protocol_from", Network::parse),
            root.optionalPath("state_dir"),
            root.integer("threads", 0, 0, 1024),
            root.duration("stop_wait", Duration.ofSeconds(20)),
            AdminSettings.from(root.section("admin")),
            HeadroomSettings.from(root),
            QuerySettings.from(root),
            AdmissionSettings.from(root.section("admission")),
            RowSettings.from(root.section("rows")),
            SpoolSettings.from(root.section("spool")),
            UpstreamSettings.from(root.section("upstream")),
            ClientLimits.from(root.section("limits")),
            UnpricedCaps.from(root.section("scans")),
            SliceSettings.from(root.section("slicing")),
            FleetSettings.from(root.section("ledger")),
            SecuritySettings.from(root.section("security")));
    config.rejectUnknownKeys();
    return settings;
  }

  private static HostPort advertised(String text) {
    HostPort address = HostPort.parse(text, RIAK_PORT);
    if (address.host().isEmpty()) {
      throw new IllegalArgumentException("write the HOST:PORT at which clients reach Levee");
    }
    return address;
  }

  /** Checks for what has no default. */
  public void requireComplete() {
    if (nodes.isEmpty()) {
      throw new ConfigException("no node is named; give --node HOST:PORT for each Riak TS node");
    }
    headroom.requireSource();
  }
}
