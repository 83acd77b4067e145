package levee.proxy.config;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The server's flags, as a picocli mixin. They stay text here, so that a flag, its variable and its
 * key are read by the same code.
 */
public final class ConfigFlags {
  @Option(
      names = "--node",
      paramLabel = "HOST:PORT",
      description = "A Riak TS node's protocol buffers port. Repeat it for each node.")
  private List<String> nodes = new ArrayList<>();

  @Option(
      names = "--prometheus",
      paramLabel = "URL",
      description = "The Prometheus that knows each node's free memory.")
  private @Nullable String prometheus;

  @Option(
      names = "--budget",
      paramLabel = "SIZE",
      description = "A fixed headroom per node, such as 600MB, in place of Prometheus.")
  private @Nullable String budget;

  @Option(
      names = "--listen",
      paramLabel = "HOST:PORT",
      description = "Where clients connect. Default: port 8087 of every interface.")
  private @Nullable String listen;

  @Option(
      names = "--http-listen",
      paramLabel = "HOST:PORT",
      description = "Where HTTP clients connect. Default: nowhere.")
  private @Nullable String httpListen;

  @Option(
      names = "--node-http-port",
      paramLabel = "PORT",
      description = "The nodes' HTTP port. Default: 8098.")
  private @Nullable String nodeHttpPort;

  @Option(
      names = "--admin",
      paramLabel = "HOST:PORT",
      description = "Where readiness, metrics and the API are served. Default: 127.0.0.1:8088.")
  private @Nullable String admin;

  @Option(
      names = "--state-dir",
      paramLabel = "DIR",
      description = "Where what Levee has learned is kept across restarts.")
  private @Nullable String stateDir;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "A YAML file of settings. LEVEE_* variables override it, and flags both.")
  private @Nullable Path file;

  @Option(
      names = "--threshold",
      paramLabel = "SHARE",
      description = "Refuse a query predicted to take more of the headroom. Default: 0.9.")
  private @Nullable String threshold;

  @Option(
      names = "--mode",
      paramLabel = "enforce|observe",
      description = "observe relays everything and records what it would refuse. Default: enforce.")
  private @Nullable String mode;

  @Option(
      names = "--transcode",
      paramLabel = "on|off",
      description =
          "Ask Riak in term-to-binary for protobuf clients, which costs it less memory."
              + " Default: on.")
  private @Nullable String transcode;

  @Option(
      names = "--oversized",
      paramLabel = "refuse|slice",
      description = "Refuse a query that is too large, or run it in slices. Default: refuse.")
  private @Nullable String oversized;

  @Option(
      names = "--ledger",
      paramLabel = "URL",
      description =
          "The Redis or Valkey in which several Levees share reservations: redis://HOST:PORT.")
  private @Nullable String ledger;

  public Config load(Map<String, String> environment) {
    List<Config.Flag> flags = new ArrayList<>();
    if (!nodes.isEmpty()) {
      flags.add(new Config.Flag("--node", "nodes", nodes));
    }
    add(flags, "--prometheus", "prometheus.url", prometheus);
    add(flags, "--budget", "budget", budget);
    add(flags, "--listen", "listen", listen);
    add(flags, "--http-listen", "http_listen", httpListen);
    add(flags, "--node-http-port", "node_http_port", nodeHttpPort);
    add(flags, "--admin", "admin.address", admin);
    add(flags, "--state-dir", "state_dir", stateDir);
    add(flags, "--threshold", "threshold", threshold);
    add(flags, "--mode", "mode", mode);
    add(flags, "--transcode", "transcode", transcode);
    add(flags, "--oversized", "oversized", oversized);
    add(flags, "--ledger", "ledger.url", ledger);
    return Config.load(file, environment, flags);
  }

  private static void add(List<Config.Flag> flags, String name, String key, @Nullable String text) {
    if (text != null) {
      flags.add(new Config.Flag(name, key, List.of(text)));
    }
  }
}
