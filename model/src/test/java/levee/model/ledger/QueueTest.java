package levee.model.ledger;

import static levee.model.ledger.Rig.denied;
import static levee.model.ledger.Rig.granted;
import static levee.model.ledger.Rig.price;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class QueueTest {
  private final Rig rig = Rig.withHeadroom(1000);
  private final List<String> served = new ArrayList<>();

  /** Queues a query that needs the whole node, and ends it as soon as it is granted. */
  private void queue(String client, Priority priority) {
    var unused =
        rig.ask(800, client, priority)
            .thenAccept(
                grant -> {
                  if (grant instanceof Grant.Granted granted) {
                    served.add(client);
                    granted.reservation().release(Ending.UNSENT);
                  }
                });
  }

  @Test
  void largeQueriesLeaveAWorkerAndSmallOnesStopShortOfOverload() {
    rig.run(50);
    rig.run(50);
    var third = rig.ask(50);
    List<Reservation> small = new ArrayList<>();
    for (int i = 0; i < 16; i++) {
      small.add(rig.run(1));
    }
    var next = rig.ask(1);
    assertThat(next).isNotDone();
    small.get(0).release(Ending.REPLIED);
    granted(next);
    rig.advance(2_000);
    assertThat(denied(third).reason()).isEqualTo(Reason.WORKERS_BUSY);
  }

  @Test
  void aNodeWithOneWorkerAndNoQueueRunsOneQueryAtATime() {
    var one = new AdmissionLimits.Workers(1, 0, Duration.ofSeconds(1), Duration.ofSeconds(1));
    Rig lone =
        new Rig(
            new AdmissionLimits(
                Rig.LIMITS.small(), one, Rig.LIMITS.linger(), 8, new UnknownHeadroom.AdmitAll()),
            1);
    Reservation large = lone.run(100);
    var small = lone.ask(1);
    assertThat(small).isNotDone();
    large.release(Ending.REPLIED);
    granted(small);
  }

  @Test
  void clientsTakeTurnsHoweverManyQueriesEachSends() {
    Reservation running = rig.run(800);
    for (String client : List.of("a", "a", "a", "b", "b", "c")) {
      queue(client, Priority.NORMAL);
    }
    running.release(Ending.UNSENT);
    assertThat(served).containsExactly("a", "b", "c", "a", "b", "a");
  }

  @Test
  void higherPrioritiesGoFirst() {
    Reservation running = rig.run(800);
    for (Priority priority : Priority.values()) {
      queue(priority.name(), priority);
    }
    running.release(Ending.UNSENT);
    assertThat(served).containsExactly("HIGH", "NORMAL", "LOW", "BACKGROUND");
  }

  @Test
  void backgroundWorkWaitsWhileAnyClientDoes() {
    rig.run(800);
    var client = rig.ask(800);
    var survey = rig.ask(1, "survey", Priority.BACKGROUND);
    assertThat(survey).isNotDone();
    assertThat(client.cancel(false)).isTrue();
    granted(survey);
  }

  @Test
  void aFullQueueShedsTheGreediestClientAndStillTakesSmallQueries() {
    rig.run(800);
    List<CompletableFuture<Grant>> greedy = new ArrayList<>();
    for (int i = 0; i < 65; i++) {
      greedy.add(rig.ask(800, "greedy", Priority.NORMAL));
    }
    assertThat(denied(greedy.get(64)).reason()).isEqualTo(Reason.QUEUE_FULL);
    assertThat(rig.ask(800, "modest", Priority.NORMAL)).isNotDone();
    assertThat(denied(greedy.get(63)).reason()).isEqualTo(Reason.QUEUE_FULL);
    assertThat(rig.admission.snapshot().waitingLarge()).isEqualTo(64);
    rig.run(1);
  }

  @Test
  void aCancelledClaimLeavesTheQueueAndLetsThoseBehindItRun() {
    rig.run(400);
    var head = rig.ask(800);
    var behind = rig.ask(100);
    assertThat(behind).isNotDone();
    head.cancel(false);
    granted(behind);
    assertThat(rig.admission.snapshot().waitingLarge()).isZero();
  }

  @Test
  void aClaimPastItsDeadlineIsTriedOnceAndDoesNotWait() {
    Claim repeat = new Claim(price(800), "client", Priority.NORMAL, 0.9, 0, rig.now);
    granted(rig.admission.request(repeat));
    assertThat(denied(rig.admission.request(repeat)).reason()).isEqualTo(Reason.MEMORY_BUSY);
  }

  @Test
  void aQueryThatNeedsANewSampleDoesNotHoldUpTheRest() {
    Reservation running = rig.run(800);
    rig.advance(1_000);
    rig.sample(0, 300);
    running.release(Ending.REPLIED);
    assertThat(rig.ask(800)).isNotDone();
    rig.run(100);
  }

  @Test
  void aQueryThatOutwaitsItsDeadlineLeavesItsTurnToTheNextOfItsSize() {
    Reservation running = rig.run(400);
    var starved = rig.ask(800, "large", Priority.NORMAL);
    rig.advance(1_000);
    var medium = rig.ask(500, "medium", Priority.NORMAL);
    rig.advance(1_000);
    denied(starved);
    var again = rig.ask(800, "large", Priority.NORMAL);
    running.release(Ending.UNSENT);
    granted(again);
    assertThat(medium).isNotDone();
  }

  @Test
  void answersAreDeliveredOutsideTheLock() {
    Reservation running = rig.run(800);
    var seenByAnotherThread =
        rig.ask(800)
            .thenApply(
                grant ->
                    CompletableFuture.supplyAsync(() -> rig.node(0).runningLarge())
                        .orTimeout(10, TimeUnit.SECONDS)
                        .join());
    running.release(Ending.UNSENT);
    assertThat(seenByAnotherThread).isCompletedWithValue(1);
  }

  @Test
  void aLongQueueOfCallbacksThatReleaseAtOnceDoesNotOverflowTheStack() {
    AdmissionLimits limits = Rig.LIMITS;
    Rig deep =
        new Rig(
            new AdmissionLimits(
                limits.small(), limits.workers(), limits.linger(), 20_000, limits.whenUnknown()),
            1);
    deep.sample(0, 1000);
    Reservation running = deep.run(800);
    List<CompletableFuture<Void>> ended = new ArrayList<>();
    for (int i = 0; i < 20_000; i++) {
      ended.add(
          deep.ask(800)
              .thenAccept(grant -> ((Grant.Granted) grant).reservation().release(Ending.UNSENT)));
    }
    running.release(Ending.UNSENT);
    assertThat(ended).allMatch(end -> end.isDone() && !end.isCompletedExceptionally());
  }
}
