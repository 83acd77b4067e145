package levee.model.ledger;

import static levee.model.ledger.Claim.Turn.FIRST_STEP;
import static levee.model.ledger.Claim.Turn.NEXT_STEP;
import static levee.model.ledger.Claim.Turn.NO_WORKER;
import static levee.model.ledger.Claim.Turn.QUIET;
import static levee.model.ledger.Rig.denied;
import static levee.model.ledger.Rig.granted;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class TurnTest {
  private final Rig rig = Rig.withHeadroom(1000);

  @Test
  void aQuietClaimWaitsForLargeQueriesAndHoldsNewOnesBackUntilItEnds() {
    Reservation running = rig.run(100);
    CompletableFuture<Grant> quiet = rig.ask(1, QUIET);
    CompletableFuture<Grant> later = rig.ask(100);
    assertThat(quiet).isNotDone();
    assertThat(later).isNotDone();

    running.release(Ending.REPLIED);
    Reservation probe = granted(quiet);
    assertThat(later).isNotDone();

    probe.release(Ending.REPLIED);
    rig.advance(20);
    granted(later);
  }

  @Test
  void aClaimThatNeedsNoWorkerWaitsOnlyForMemory() {
    granted(rig.ask(100, NO_WORKER));
    granted(rig.ask(100, NO_WORKER));
    rig.run(100);
    rig.run(100);
    assertThat(rig.ask(100)).isNotDone();

    granted(rig.ask(400, NO_WORKER));
    assertThat(rig.ask(400, NO_WORKER)).isNotDone();
    assertThat(denied(rig.ask(2000, NO_WORKER)).reason()).isEqualTo(Reason.NEVER_FITS);
  }

  @Test
  void aClaimThatNeedsNoWorkerChangesNoWorkersHeap() {
    rig.run(600).release(Ending.REPLIED);
    long keptBytes = rig.admission.keptBytes();
    for (long megabytes : new long[] {1, 20, 100, 1, 20, 100}) {
      granted(rig.ask(megabytes, NO_WORKER)).release(Ending.REPLIED);
    }
    rig.advance(20);
    assertThat(rig.admission.keptBytes()).isPositive().isEqualTo(keptBytes);
  }

  @Test
  void smallQueriesPassAQuietClaimThatWaitsForALargeOne() {
    rig.run(100);
    assertThat(rig.ask(1, QUIET)).isNotDone();

    granted(rig.ask(1));
  }

  @Test
  void aQuietClaimRunsBesideOneSmallQueryButNotTwo() {
    rig.run(1);
    Reservation second = rig.run(1);
    CompletableFuture<Grant> quiet = rig.ask(1, QUIET);
    assertThat(quiet).isNotDone();

    second.release(Ending.REPLIED);
    granted(quiet);
  }

  @Test
  void aQuietClaimThatRunsOutOfTimeHoldsNothingBack() {
    rig.run(100);
    CompletableFuture<Grant> quiet = rig.ask(1, QUIET);
    rig.advance(1000);
    CompletableFuture<Grant> later = rig.ask(100);

    rig.advance(1000);

    assertThat(denied(quiet).reason()).isEqualTo(Reason.NOT_QUIET);
    granted(later);
  }

  @Test
  void aQuietClaimThatIsCancelledHoldsNothingBack() {
    rig.run(100);
    CompletableFuture<Grant> quiet = rig.ask(1, QUIET);
    CompletableFuture<Grant> later = rig.ask(100);

    quiet.cancel(false);

    granted(later);
  }

  @Test
  void aQuietClaimInTheBackgroundDoesNotKeepAClientFromAnIdleNode() {
    Reservation running = rig.run(100);
    assertThat(rig.ask(1, QUIET, Priority.BACKGROUND)).isNotDone();
    CompletableFuture<Grant> client = rig.ask(100);

    running.release(Ending.REPLIED);
    rig.advance(20);

    granted(client);
  }

  @Test
  void aProbeWaitsForAFreeWorkerAndAProbedQueryGoesAheadOfIt() {
    rig.run(100);
    Reservation first = rig.run(1);
    Reservation second = rig.run(1);
    CompletableFuture<Grant> probe = rig.ask(1, Claim.Turn.PROBE);

    Reservation probed = granted(rig.ask(1, Claim.Turn.PROBED));
    first.release(Ending.REPLIED);
    assertThat(probe).isNotDone();

    second.release(Ending.REPLIED);
    granted(probe);
    probed.release(Ending.REPLIED);
  }

  @Test
  void aStepIsLargeWhateverItsPrice() {
    granted(rig.ask(1, FIRST_STEP));
    granted(rig.ask(1, NEXT_STEP));

    assertThat(rig.node(0).runningLarge()).isEqualTo(2);
    assertThat(rig.node(0).runningSmall()).isZero();
  }

  @Test
  void aNextStepGoesBeforeAnEarlierFirstStep() {
    rig.run(100);
    Reservation running = rig.run(100);
    CompletableFuture<Grant> first = rig.ask(50, FIRST_STEP);
    CompletableFuture<Grant> next = rig.ask(50, NEXT_STEP);

    running.release(Ending.REPLIED);

    granted(next);
    assertThat(first).isNotDone();
  }

  @Test
  void aNextStepDoesNotPassAHigherPriority() {
    rig.run(100);
    Reservation running = rig.run(100);
    CompletableFuture<Grant> next = rig.ask(50, NEXT_STEP, Priority.LOW);
    CompletableFuture<Grant> first = rig.ask(50, FIRST_STEP);

    running.release(Ending.REPLIED);

    granted(first);
    assertThat(next).isNotDone();
  }
}
