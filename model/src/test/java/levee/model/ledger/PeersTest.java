package levee.model.ledger;

import static levee.model.ledger.Rig.MB;
import static levee.model.ledger.Rig.MS;
import static levee.model.ledger.Rig.denied;
import static levee.model.ledger.Rig.granted;
import static levee.model.ledger.Rig.price;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import levee.model.cost.Price;
import levee.model.ledger.PeerView.Demand;
import levee.model.ledger.PeerView.Query;
import levee.model.ledger.PeerView.Share;
import levee.protocol.schema.RiakVersion;
import org.junit.jupiter.api.Test;

/** One instance of three, with the shared ledger played by hand. */
class PeersTest implements SharedLedger {
  private static final Share SHARED = new Share(3, false);
  private static final Share ALONE = new Share(3, true);

  private final List<CompletableFuture<?>> unanswered = new ArrayList<>();
  private final List<Price> settled = new ArrayList<>();
  private Rig rig = join(600);

  private Rig join(long... megabytes) {
    rig = Rig.withHeadroom(megabytes);
    rig.admission.share(this);
    see(SHARED, List.of(), List.of());
    return rig;
  }

  @Override
  public CompletableFuture<?> reserve(Reservation reservation) {
    var recorded = new CompletableFuture<>();
    unanswered.add(recorded);
    return recorded;
  }

  @Override
  public void settle(Reservation reservation, Price used) {
    settled.add(used);
  }

  private void answer() {
    List.copyOf(unanswered).forEach(recorded -> recorded.complete(null));
  }

  private void see(Share share, List<Query> running, List<Query> ended) {
    List<Long> none = Collections.nCopies(rig.admission.snapshot().nodes().size(), 0L);
    rig.admission.onPeers(new PeerView(share, running, ended, new Demand(false, none)));
  }

  private void seeDemand(boolean waiting, long smallLingeringBytes) {
    var demand = new Demand(waiting, List.of(smallLingeringBytes));
    rig.admission.onPeers(new PeerView(SHARED, List.of(), List.of(), demand));
  }

  private static Query query(String token, long megabytes) {
    return new Query(token, 0, price(megabytes), 1, 0);
  }

  private Reservation run(long megabytes) {
    CompletableFuture<Grant> grant = rig.ask(megabytes);
    answer();
    return granted(grant);
  }

  @Test
  void aLargeClaimWaitsForTheLedgerAndASmallOneNeverGoesThere() {
    rig.run(10).release(Ending.REPLIED);
    assertThat(unanswered).isEmpty();
    assertThat(settled).isEmpty();

    CompletableFuture<Grant> large = rig.ask(300);
    assertThat(large).isNotDone();
    answer();
    granted(large).settle(price(100));
    assertThat(settled).containsExactly(price(100));
  }

  @Test
  void aClaimThatAnotherInstanceBeatToTheLedgerWaitsForItsEnd() {
    CompletableFuture<Grant> late = rig.ask(400);
    see(SHARED, List.of(query("a", 400)), List.of());
    answer();
    assertThat(late).isNotDone();
    assertThat(settled).extracting(Price::bytes).containsExactly(0L);
    assertThat(rig.node(0).reservedBytes()).isEqualTo(400 * MB);

    see(SHARED, List.of(), List.of(query("a", 400)));
    answer();
    assertThat(granted(late).price()).isEqualTo(price(400));
  }

  @Test
  void aClaimThatFitsBesideAnEarlierOneStands() {
    CompletableFuture<Grant> late = rig.ask(200);
    see(SHARED, List.of(query("a", 200)), List.of());
    answer();
    Reservation reservation = granted(late);
    assertThat(rig.node(0).reservedBytes()).isEqualTo(400 * MB);
    reservation.release(Ending.UNSENT);
    assertThat(rig.node(0).reservedBytes()).isEqualTo(200 * MB);
    assertThat(rig.node(0).runningLarge()).isEqualTo(1);
  }

  @Test
  void aCancelledClaimLeavesTheQueueOrIsSettledAsUnsent() {
    CompletableFuture<Grant> recording = rig.ask(400);
    rig.ask(400).cancel(false);
    assertThat(rig.admission.snapshot().waitingLarge()).isZero();
    recording.cancel(false);
    answer();
    assertThat(settled).extracting(Price::bytes).containsExactly(0L);
    assertThat(rig.node(0).reservedBytes()).isZero();
  }

  @Test
  void aQueryThatWillNeverReplyIsSettledOnlyWhenItsHoldEnds() {
    rig.admission
        .charge(rig.claim(price(900), "observed", Priority.NORMAL), 0)
        .release(Ending.ABANDONED);
    assertThat(unanswered).hasSize(1);
    assertThat(settled).isEmpty();
    rig.advance(100);
    assertThat(settled).containsExactly(price(900));
  }

  @Test
  void othersQueriesTakeTheNodesWorkers() {
    see(SHARED, List.of(query("a", 50), query("b", 50)), List.of());
    CompletableFuture<Grant> third = rig.ask(50);
    rig.advance(2000);
    assertThat(denied(third).reason()).isEqualTo(Reason.WORKERS_BUSY);
  }

  @Test
  void anothersFinishedQueryLingersLikeOnesOwnUntilASampleHasSeenIt() {
    Rig single = Rig.withHeadroom(600);
    single.run(400).release(Ending.REPLIED);
    see(SHARED, List.of(), List.of(query("never seen running", 400)));
    assertThat(rig.node(0).lingeringBytes())
        .isPositive()
        .isEqualTo(single.node(0).lingeringBytes());
    rig.advance(1);
    rig.sample(0, 600);
    assertThat(rig.node(0).lingeringBytes()).isZero();
  }

  @Test
  void aQueryThatEndedBeforeTheSampleIsChargedOnlyForHeapsAndUntilTheNext() {
    see(SHARED, List.of(), List.of(new Query("old", 0, price(400), 1, 1000 * MS)));
    assertThat(rig.node(0).lingeringBytes()).isEqualTo(66_666_666);
    rig.advance(1);
    rig.sample(0, 1000);
    assertThat(rig.node(0).lingeringBytes()).isZero();
  }

  @Test
  void aLateReportDoesNotHideNewerQueriesFromTheCharge() {
    run(400).release(Ending.REPLIED);
    long own = rig.node(0).lingeringBytes();
    see(SHARED, List.of(), List.of(new Query("old", 0, price(400), 1, 1000 * MS)));
    assertThat(rig.node(0).lingeringBytes()).isGreaterThanOrEqualTo(own);
  }

  @Test
  void whatSmallQueriesLeaveIsToldAndChargedButNotPassedOn() {
    rig.run(20).release(Ending.REPLIED);
    rig.advance(0);
    long own = rig.node(0).lingeringBytes();
    seeDemand(false, 70 * MB);
    assertThat(rig.node(0).availableBytes()).hasValue(530 * MB - own);
    assertThat(rig.admission.demand().smallLingeringBytes()).containsExactly(own);
  }

  @Test
  void aQueryWhoseLeaseLapsedIsHeldForItsWorkTime() {
    see(SHARED, List.of(query("a", 400)), List.of());
    see(SHARED, List.of(), List.of());
    rig.advance(99);
    assertThat(rig.node(0).reservedBytes()).isEqualTo(400 * MB);
    rig.advance(1);
    assertThat(rig.node(0).reservedBytes()).isZero();
    assertThat(rig.node(0).lingeringBytes()).isPositive();
  }

  @Test
  void anUnlistedAddressIsChargedInFullToEveryNode() {
    join(600, 600);
    var listed = new Query("a", 1, price(100), 1, 0);
    see(SHARED, List.of(listed, new Query("b", Query.UNLISTED, price(200), 1, 0)), List.of());
    assertThat(rig.node(0).reservedBytes()).isEqualTo(210 * MB);
    assertThat(rig.node(1).reservedBytes()).isEqualTo(300 * MB);
  }

  @Test
  void aloneItHasAShareAndTellsLargerQueriesToRetry() {
    CompletableFuture<Grant> askedBefore = rig.ask(300);
    see(ALONE, List.of(), List.of());
    answer();
    assertThat(rig.admission.admissibleBytes(RiakVersion.TS_1_5, 0.9)).isEqualTo(180 * MB);
    run(170);
    rig.advance(2000);
    assertThat(denied(askedBefore).reason()).isEqualTo(Reason.MEMORY_BUSY);
    assertThat(denied(askedBefore).detail()).contains("shared ledger");
  }

  @Test
  void besideALargeQuerySmallOnesHaveAShareOfTheAllowanceButAlwaysOneQuery() {
    see(SHARED, List.of(query("a", 540)), List.of());
    rig.run(32).release(Ending.UNSENT);
    rig.run(10);
    rig.run(10);
    assertThat(rig.ask(10)).isNotDone();
  }

  @Test
  void smallQueriesHaveAShareOfTheWaitingPlaces() {
    for (int place = 0; place < 16 / 3; place++) {
      rig.run(1);
    }
    assertThat(rig.ask(1)).isNotDone();
  }

  @Test
  void itGivesWayForAMomentAfterItsQueryIfAnotherInstanceWaits() {
    seeDemand(true, 0);
    Reservation first = run(400);
    CompletableFuture<Grant> next = rig.ask(400);
    assertThat(rig.admission.demand().waiting()).isTrue();
    first.release(Ending.REPLIED);
    answer();
    assertThat(next).isNotDone();
    rig.advance(70);
    answer();
    granted(next).release(Ending.REPLIED);
    assertThat(run(100).price()).as("not twice running").isEqualTo(price(100));
  }
}
