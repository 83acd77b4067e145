package levee.proxy.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import levee.model.cost.Price;
import levee.model.ledger.PeerView;
import levee.model.ledger.PeerView.Share;
import levee.proxy.config.HostPort;
import levee.proxy.fleet.LedgerSync.Dated;
import org.junit.jupiter.api.Test;

class FleetMembershipTest {
  private static final long LEASE_MICROS = 5_000_000;

  private final NodeNames nodes =
      new NodeNames(List.of(new HostPort("A", 8087), new HostPort("b", 8087)));
  private final FleetMembership standing = new FleetMembership(nodes, 3, Duration.ofSeconds(5), 0);
  private List<Dated<LedgerEntry.Query>> running = List.of();

  private static Dated<LedgerEntry.Member> member(long renewedMs, boolean recording) {
    var entry =
        new LedgerEntry.Member(LEASE_MICROS, recording, false, Map.of("a:8087", 7L, "c:1", 9L));
    return new Dated<>("peer", renewedMs * 1000 + LEASE_MICROS, entry);
  }

  private PeerView reply(long ms, boolean remembered, List<Dated<LedgerEntry.Member>> members) {
    return standing.onReply(
        new LedgerSync.Reply(ms * 1000, 0, remembered, members, running, List.of()),
        ms * 1_000_000);
  }

  private void becomeOneOfTwo() {
    reply(0, false, List.of(member(0, true)));
    assertThat(reply(5000, true, List.of(member(5000, true))).share())
        .isEqualTo(new Share(2, false));
  }

  @Test
  void theConfiguredSizeHoldsUntilRedisHasShownTheTrueOne() {
    assertThat(standing.onNoReply(0).share()).isEqualTo(new Share(3, true));
    becomeOneOfTwo();
    assertThat(standing.onNoReply(6_000_000_000L).share()).isEqualTo(new Share(2, true));
  }

  @Test
  void afterAnOutageItWaitsUntilTheOthersHaveRegisteredAgain() {
    becomeOneOfTwo();
    standing.onNoReply(5_100_000_000L);
    assertThat(reply(6000, true, List.of(member(5000, true))).share().alone()).isTrue();
    assertThat(reply(6100, true, List.of(member(6050, false))).share().alone()).isTrue();
    assertThat(reply(6200, true, List.of(member(6150, true))).share().alone()).isFalse();
  }

  @Test
  void anEmptyRedisIsNotTakenForAnIdleFleetUntilALeaseHasPassed() {
    var query = new LedgerEntry.Query("b:8087", new Price(1, 0, 0, 0), 1);
    running = List.of(new Dated<>("peer/1", 0, query));
    becomeOneOfTwo();
    running = List.of();

    PeerView emptied = reply(5200, false, List.of());
    assertThat(emptied.share()).isEqualTo(new Share(2, true));
    assertThat(emptied.running()).extracting(PeerView.Query::node).containsExactly(1);
    PeerView later = reply(10_200, true, List.of());
    assertThat(later.share()).isEqualTo(new Share(1, false));
    assertThat(later.running()).isEmpty();
  }

  @Test
  void smallQueriesAreSummedByAddressAndAnUnlistedNodeGetsTheMost() {
    PeerView view = reply(0, false, List.of(member(0, true), member(0, true)));
    assertThat(view.demand().smallLingeringBytes()).containsExactly(14L, 18L);
  }
}
