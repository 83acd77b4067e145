package levee.proxy.app;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.fasterxml.jackson.databind.node.TextNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import levee.protocol.sql.SqlWriter;
import levee.proxy.cluster.Catalog;
import levee.proxy.cluster.Failures;
import levee.proxy.cluster.Grants;
import levee.proxy.cluster.Membership;
import levee.proxy.cluster.RingView;
import levee.proxy.cluster.ServiceAccount;
import levee.proxy.config.Spelling;

/** Checks that the nodes which answer are one cluster, and that it has the rules' tables. */
final class ClusterChecks {
  private final ServerSettings settings;
  private final ServiceAccount account;
  private final Duration timeout;
  private final Membership membership;

  ClusterChecks(ServerSettings settings, ServiceAccount account, Duration timeout) {
    this.settings = settings;
    this.account = account;
    this.timeout = timeout;
    this.membership = new Membership(settings.nodes());
  }

  List<Finding> checkMembership(List<Integer> reached) throws InterruptedException {
    if (reached.size() < 2) {
      return List.of();
    }
    NavigableMap<Integer, RingView> views = new TreeMap<>();
    Map<Integer, Throwable> failures = new HashMap<>();
    for (int node : reached) {
      try {
        views.put(
            node, RingView.ask(account, node).orTimeout(timeout.toNanos(), NANOSECONDS).get());
      } catch (ExecutionException e) {
        failures.put(node, Objects.requireNonNullElse(e.getCause(), e));
      }
    }
    membership.onViews(Set.copyOf(reached), views);
    if (views.isEmpty()) {
      Throwable failure = Objects.requireNonNull(failures.get(reached.get(0)));
      return List.of(
          Finding.warn(
              "cluster",
              "cannot tell whether the nodes are one cluster; " + fix(reached.get(0), failure)));
    }
    List<Finding> findings = new ArrayList<>();
    for (int node : reached) {
      String subject = "cluster of " + settings.nodes().get(node);
      Throwable failure = failures.get(node);
      if (failure != null) {
        findings.add(
            Finding.fail(
                subject, "it gets no traffic until it shows its ring; " + fix(node, failure)));
      } else if (isForeign(node)) {
        findings.add(Finding.fail(subject, "it gets no traffic: " + membership.fault(node)));
      }
    }
    return findings.isEmpty()
        ? List.of(
            Finding.ok(
                "cluster", "the %d nodes that answer are one cluster".formatted(views.size())))
        : findings;
  }

  boolean isForeign(int node) {
    return membership.verdict(node) == Membership.Verdict.FOREIGN;
  }

  private String fix(int node, Throwable failure) {
    return Failures.missingGrant(failure)
        .flatMap(
            grant -> settings.security().map(s -> "%s on any to %s".formatted(grant, s.user())))
        .map(
            grant ->
                "run: " + Grants.command(account.connections().version(node)) + " grant " + grant)
        .orElse("asked for a preference list, " + Failures.describe(failure));
  }

  /** Asks about each table, since the account may not list them. The list gives suggestions. */
  List<Finding> checkRules(int node, List<String> listed) throws InterruptedException {
    List<Finding> findings = new ArrayList<>();
    for (String table :
        settings.rules().stream().flatMap(rule -> rule.tables().stream()).distinct().toList()) {
      if (isMissing(node, table)) {
        Optional<String> meant = Spelling.closest(table, listed);
        findings.add(
            Finding.warn(
                "rules",
                "there is no active table %s, so its rule applies to nothing%s"
                    .formatted(
                        new TextNode(table),
                        meant.map(name -> "; did you mean " + name + "?").orElse(""))));
      }
    }
    return findings;
  }

  private boolean isMissing(int node, String table) throws InterruptedException {
    try {
      account.ask(node, SqlWriter.describe(table)).orTimeout(timeout.toNanos(), NANOSECONDS).get();
      return false;
    } catch (IllegalArgumentException notAName) {
      return true;
    } catch (ExecutionException e) {
      return Catalog.isMissingTable(Objects.requireNonNullElse(e.getCause(), e));
    }
  }
}
