package levee.proxy.app;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;
import levee.protocol.result.Result;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.Value;
import levee.protocol.wire.NodeVersion;
import levee.proxy.cluster.Connector;
import levee.proxy.cluster.Failures;
import levee.proxy.cluster.NodeException;
import levee.proxy.cluster.RiakException;
import levee.proxy.cluster.ServiceAccount;
import levee.proxy.cluster.Topology;
import levee.proxy.cluster.Transport;
import levee.proxy.cluster.TrustCheck;

/** Asks each node for its tables, which proves the address, TLS, the login and that it is TS. */
final class NodeChecks {
  private static final ByteString SHOW_TABLES = ByteString.copyFromUtf8("SHOW TABLES");

  /** Riak takes this long to reject a password. */
  private static final Duration LOGIN_DELAY = Duration.ofSeconds(5);

  private NodeChecks() {}

  /** Throws if the files of the {@code security} section cannot be used. */
  static List<Finding> run(ServerSettings settings) throws IOException, InterruptedException {
    var security = settings.security();
    int nodes = settings.nodes().size();
    Duration timeout =
        settings
            .upstream()
            .connectTimeout()
            .plus(settings.upstream().pingTimeout())
            .plus(security.isPresent() ? LOGIN_DELAY : Duration.ZERO);
    try (Transport transport = Transport.start(1)) {
      Connector connector =
          new Connector(
              transport,
              settings.nodes(),
              new Topology(nodes, Duration.ZERO, System::nanoTime, new Random()),
              settings.upstream(),
              security.isPresent() ? security.get().nodeSecurity() : null);
      ServiceAccount account = new ServiceAccount(connector, transport.loops().next());
      List<CompletableFuture<Result>> answers = new ArrayList<>();
      Map<Integer, NodeVersion> versions = new ConcurrentHashMap<>();
      for (int node = 0; node < nodes; node++) {
        connector.resolve(node);
        answers.add(
            askVersionAndTables(account, node, versions).orTimeout(timeout.toNanos(), NANOSECONDS));
      }
      List<Finding> findings = new ArrayList<>();
      Map<Integer, List<String>> tables = new HashMap<>();
      List<Integer> reached = new ArrayList<>();
      for (int node = 0; node < nodes; node++) {
        String subject = "node " + settings.nodes().get(node);
        try {
          List<String> active = activeTables(answers.get(node).get());
          tables.put(node, active);
          findings.add(Finding.ok(subject, "Riak TS; active tables: " + active.size()));
        } catch (ExecutionException e) {
          findings.add(diagnose(subject, e));
        }
        if (findings.get(node).status() != Finding.Status.FAIL) {
          reached.add(node);
        }
      }
      for (int node : reached) {
        NodeVersion version = versions.getOrDefault(node, NodeVersion.UNSTATED);
        connector.topology().setVersion(node, version.nearest());
        String subject = "version of " + settings.nodes().get(node);
        findings.add(
            version.isKnown()
                ? Finding.ok(subject, "it " + version.describe())
                : Finding.warn(subject, "it " + version.describe()));
      }
      if (reached.stream().anyMatch(node -> connector.topology().version(node).filtersCanCrash())) {
        findings.add(
            Finding.warn(
                "filters",
                "a probe's filter can crash Riak TS 3.0.0, so most bounds are presumed; see docs/rows.md"));
      }
      if (settings.httpListen().isPresent()) {
        for (int node : reached) {
          findings.add(
              HttpChecks.run(connector, transport.loops().next(), node, settings, timeout));
        }
      }
      ClusterChecks cluster = new ClusterChecks(settings, account, timeout);
      findings.addAll(cluster.checkMembership(reached));
      reached.removeIf(cluster::isForeign);
      if (reached.isEmpty()) {
        return findings;
      }
      reached.forEach(node -> connector.topology().onPing(node, true));
      int member = reached.get(0);
      List<String> listed = tables.getOrDefault(member, List.of());
      findings.addAll(cluster.checkRules(member, listed));
      if (security.isPresent()) {
        // Each version asks for grants of its own names.
        for (RiakVersion version : connector.topology().versions()) {
          int node = connector.topology().pick(member, Topology.NONE, version);
          findings.addAll(
              new GrantChecks(account, node, listed, timeout).check(security.get().user()));
        }
      }
      if (security.isPresent() && !security.get().allowTrust()) {
        TrustCheck users =
            new TrustCheck(security.get(), connector, transport.loops().next(), System::nanoTime);
        trust(users, security.get().user()).ifPresent(findings::add);
      }
      return findings;
    }
  }

  private static CompletableFuture<Result> askVersionAndTables(
      ServiceAccount account, int node, Map<Integer, NodeVersion> versions) {
    return account
        .version(node)
        .thenAccept(version -> versions.put(node, version))
        .thenCompose(known -> account.ask(node, SHOW_TABLES));
  }

  /** Empty if no node could be asked. */
  private static Optional<Finding> trust(TrustCheck users, String user)
      throws InterruptedException {
    try {
      users.checkServiceAccount().get();
    } catch (ExecutionException e) {
      return Optional.empty();
    }
    return Optional.of(
        users
            .fault()
            .map(fault -> Finding.fail("sources", fault))
            .orElse(Finding.ok("sources", "Riak does not take a wrong password for " + user)));
  }

  private static List<String> activeTables(Result tables) {
    return tables.rows().stream()
        .filter(row -> row.size() < 2 || row.get(1).equals(Value.text("Active")))
        .map(row -> ((Value.Bytes) row.get(0)).value().toStringUtf8())
        .toList();
  }

  private static Finding diagnose(String subject, ExecutionException failure) {
    Optional<RiakException> riak = cause(failure, RiakException.class);
    if (riak.flatMap(Failures::missingGrant).isPresent()) {
      return Finding.warn(
          subject, "logged in; to have the grants checked too, also grant riak_ts.show_tables");
    }
    return Finding.fail(
        subject, riak.map(e -> advise(e.error().message())).orElseGet(() -> advise(failure)));
  }

  private static String advise(String riakError) {
    String fix;
    if (riakError.contains("Security not enabled")) {
      fix = "remove Levee's security section, or enable Riak's security";
    } else if (riakError.contains("STARTTLS")) {
      fix = "fill in Levee's security section";
    } else if (riakError.contains("Authentication failed")) {
      fix = "check security.user and its password, and that a source covers this machine";
    } else {
      fix = "it must be Riak TS 1.5 or 3.0, fully started";
    }
    return "it answered '%.120s'; %s".formatted(riakError.replaceAll("\\s+", " "), fix);
  }

  private static String advise(ExecutionException failure) {
    if (cause(failure, UnknownHostException.class).isPresent()) {
      return "its name is not found; check --node";
    }
    Optional<String> connect = cause(failure, ConnectException.class).map(Throwable::getMessage);
    if (connect.isPresent()) {
      return "cannot connect (%s); is Riak running, with this as listener.protobuf.internal?"
          .formatted(connect.get().replaceAll(".*\\(-\\d+\\): |: \\S*/.*", "")); // Netty's wrapping
    }
    Optional<String> tls = cause(failure, SSLException.class).map(Throwable::getMessage);
    if (tls.isPresent()) {
      return ("TLS failed (%s); check security.node_ca_file, that the certificate names the node,"
              + " and riak-admin security ciphers (riak admin on 3.0)")
          .formatted(tls.get());
    }
    String what =
        cause(failure, TimeoutException.class).isPresent()
            ? "it does not answer"
            : cause(failure, NodeException.class).map(Throwable::getMessage).orElse("not Riak TS");
    return what + "; is this Riak's protocol buffers port, and not its HTTP one?";
  }

  static <T extends Throwable> Optional<T> cause(Throwable failure, Class<T> type) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (type.isInstance(cause)) {
        return Optional.of(type.cast(cause));
      }
    }
    return Optional.empty();
  }
}
