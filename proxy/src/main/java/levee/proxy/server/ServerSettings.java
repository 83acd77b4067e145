package levee.proxy.server;

import java.time.Duration;
import java.util.List;
import levee.proxy.admin.AdminSettings;
import levee.proxy.admission.AdmissionSettings;
import levee.proxy.config.Config;
import levee.proxy.config.ConfigException;
import levee.proxy.config.HostPort;
import levee.proxy.config.Section;
import levee.proxy.guard.GuardSettings;
import levee.proxy.headroom.HeadroomSettings;
import levee.proxy.predict.DensitySettings;
import levee.proxy.relay.Limits;
import levee.proxy.relay.ScanCaps;
import levee.proxy.slice.SpoolSettings;
import levee.proxy.upstream.UpstreamSettings;

/**
 * Every setting of the server.
 *
 * @param threads event loops; 0 means one for each core
 * @param stopWait how long requests under way may take to finish after a signal to stop
 */
public record ServerSettings(
    List<HostPort> nodes,
    HostPort listen,
    int threads,
    Duration stopWait,
    AdminSettings admin,
    HeadroomSettings headroom,
    GuardSettings guard,
    AdmissionSettings admission,
    DensitySettings rows,
    SpoolSettings spool,
    UpstreamSettings upstream,
    Limits limits,
    ScanCaps scans) {
  private static final int RIAK_PORT = 8087;

  /** Reads every key, and rejects any other. */
  public static ServerSettings from(Config config) {
    Section root = config.root();
    ServerSettings settings =
        new ServerSettings(
            root.addresses("nodes", RIAK_PORT),
            root.address("listen", new HostPort("", RIAK_PORT)),
            root.integer("threads", 0, 0, 1024),
            root.duration("stop_wait", Duration.ofSeconds(20)),
            AdminSettings.from(root.section("admin")),
            HeadroomSettings.from(root),
            GuardSettings.from(root),
            AdmissionSettings.from(root.section("admission")),
            DensitySettings.from(root.section("rows")),
            SpoolSettings.from(root.section("spool")),
            UpstreamSettings.from(root.section("upstream")),
            Limits.from(root.section("limits")),
            ScanCaps.from(root.section("scans")));
    config.rejectUnknownKeys();
    return settings;
  }

  /** Checks for what has no default. */
  void requireComplete() {
    if (nodes.isEmpty()) {
      throw new ConfigException("no node is named; give --node HOST:PORT for each Riak TS node");
    }
    headroom.requireSource();
  }
}
