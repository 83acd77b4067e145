package levee.proxy.fleet;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import levee.model.ledger.PeerView;
import levee.proxy.fleet.FleetMembership.State;
import levee.proxy.metrics.Metrics;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The fleet's metrics, and one line of log for each change. */
final class FleetReport {
  private static final Logger LOG = LoggerFactory.getLogger(Fleet.class);

  private final LedgerUrl url;
  private final FleetMembership standing;
  private final NodeNames nodes;
  private final Metrics.Counter failures;
  private final Metrics.Histogram seconds;
  private volatile int peerQueries;
  private @Nullable State loggedState;
  private int loggedInstances;
  private Set<String> loggedUnlisted = Set.of();

  FleetReport(LedgerUrl url, FleetMembership standing, NodeNames nodes, Metrics metrics) {
    this.url = url;
    this.standing = standing;
    this.nodes = nodes;
    metrics.gauges(
        "levee_fleet_state",
        "1 for this instance's state: shared, or on its share of the headroom (alone, joining).",
        List.of("state"),
        samples -> {
          State now = standing.state();
          for (State state : State.values()) {
            samples.add(state == now ? 1 : 0, state.name().toLowerCase(Locale.ROOT));
          }
        });
    metrics.gauge("levee_fleet_instances", "The fleet's size, as last known.", standing::instances);
    metrics.gauge(
        "levee_fleet_peer_queries", "Large queries that other instances hold.", () -> peerQueries);
    failures =
        metrics.counter(
            "levee_fleet_exchange_failures_total",
            "Exchanges with Redis that had no usable reply.");
    seconds =
        metrics.histogram(
            "levee_fleet_exchange_seconds",
            "How long Redis took to answer an exchange.",
            Metrics.exponentialBuckets(0.00025, 4, 7));
  }

  /** The one method that is called on the thread that talks to Redis. */
  void onFailedAttempt() {
    failures.increment();
  }

  void onReply(LedgerSync.Reply reply, PeerView view, long tookNanos) {
    seconds.observe((double) tookNanos / 1e9);
    if (changed(view)) {
      if (standing.state() == State.SHARED) {
        LOG.info("sharing the ledger at {} as one of {}", url, loggedInstances);
      } else {
        LOG.info(
            "registered with the ledger at {}; using 1/{} of the headroom until the others have",
            url,
            loggedInstances);
      }
    }
    Set<String> unlisted = new TreeSet<>();
    reply
        .members()
        .forEach(member -> unlisted.addAll(member.entry().smallLingeringBytes().keySet()));
    unlisted.removeIf(name -> nodes.number(name) != PeerView.Query.UNLISTED);
    if (!loggedUnlisted.containsAll(unlisted)) {
      LOG.warn(
          "other instances list {}, and this one does not, so their queries there are charged to"
              + " every node; give all the same --node addresses, or each cluster its ledger.name",
          unlisted);
      loggedUnlisted = unlisted;
    }
  }

  void onNoReply(String reason, PeerView view) {
    if (changed(view)) {
      LOG.warn(
          "cannot use the ledger at {} ({}); using 1/{} of the headroom",
          url,
          reason,
          loggedInstances);
    }
  }

  private boolean changed(PeerView view) {
    peerQueries = view.running().size();
    boolean changed = standing.state() != loggedState || standing.instances() != loggedInstances;
    loggedState = standing.state();
    loggedInstances = standing.instances();
    return changed;
  }
}
