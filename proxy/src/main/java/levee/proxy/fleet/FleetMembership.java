package levee.proxy.fleet;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import levee.model.ledger.PeerView;
import levee.proxy.fleet.LedgerSync.Dated;

/**
 * How far this instance can trust the shared ledger, and so what admission is told. No I/O.
 *
 * <pre>
 *           a reply             all have registered, or a lease has passed
 *   ALONE ----------> JOINING ---------------------------------------------> SHARED
 *     ^                |   ^------------ Redis has forgotten us -------------- |
 *     +--- no reply ---+-------------------------------------------------------+
 * </pre>
 */
final class FleetMembership {
  enum State {
    ALONE,
    JOINING,
    SHARED
  }

  private final NodeNames nodes;
  private final Duration lease;
  private final Map<String, PeerView.Query> running = new HashMap<>();
  private volatile State state = State.ALONE;
  private volatile int instances;
  private long joinedMicros;
  private long joinedNanos;
  private long completeAtNanos;

  FleetMembership(NodeNames nodes, int configuredInstances, Duration lease, long nowNanos) {
    this.nodes = nodes;
    this.instances = configuredInstances;
    this.lease = lease;
    this.completeAtNanos = nowNanos;
  }

  State state() {
    return state;
  }

  int instances() {
    return instances;
  }

  PeerView onReply(LedgerSync.Reply reply, long nowNanos) {
    if (state == State.ALONE || !reply.remembered()) {
      state = State.JOINING;
      joinedMicros = reply.nowMicros();
      joinedNanos = nowNanos;
    }
    int present = 1 + reply.members().size();
    instances = Math.max(instances, present);
    long registered = 1 + reply.members().stream().filter(this::hasRegistered).count();
    if (state == State.SHARED
        || registered >= instances
        || nowNanos - joinedNanos >= lease.toNanos()) {
      state = State.SHARED;
      instances = present;
      completeAtNanos = nowNanos;
    }
    forgetUnlessInDoubt(nowNanos);
    List<PeerView.Query> settled = new ArrayList<>();
    for (Dated<LedgerEntry.Query> query : reply.settled()) {
      running.remove(query.name());
      settled.add(query(query, Math.max(0, reply.nowMicros() - query.micros())));
    }
    reply.running().forEach(query -> running.put(query.name(), query(query, 0)));
    return view(settled, reply.members().stream().map(Dated::entry).toList());
  }

  PeerView onNoReply(long nowNanos) {
    state = State.ALONE;
    forgetUnlessInDoubt(nowNanos);
    return view(List.of(), List.of());
  }

  /** An entry from before the outage does not show what its instance took during it. */
  private boolean hasRegistered(Dated<LedgerEntry.Member> member) {
    return member.entry().recording()
        && member.micros() - member.entry().leaseMicros() >= joinedMicros;
  }

  /** What ran when the ledger was last complete is taken to run for as long as its lease. */
  private void forgetUnlessInDoubt(long nowNanos) {
    if (state == State.SHARED || nowNanos - completeAtNanos >= lease.toNanos()) {
      running.clear();
    }
  }

  private PeerView.Query query(Dated<LedgerEntry.Query> dated, long ageMicros) {
    LedgerEntry.Query entry = dated.entry();
    return new PeerView.Query(
        dated.name(),
        nodes.number(entry.node()),
        entry.price(),
        entry.quanta(),
        MICROSECONDS.toNanos(ageMicros));
  }

  private PeerView view(List<PeerView.Query> settled, List<LedgerEntry.Member> members) {
    return new PeerView(
        new PeerView.Share(instances, state != State.SHARED),
        List.copyOf(running.values()),
        settled,
        new PeerView.Demand(
            members.stream().anyMatch(LedgerEntry.Member::waiting),
            nodes.sum(members.stream().map(LedgerEntry.Member::smallLingeringBytes).toList())));
  }
}
