package levee.model.ledger;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/**
 * A large claim in a fleet. It is granted on what this instance knows, recorded in the shared
 * ledger, and checked again against all that was recorded before it. Of two instances that grant
 * the same room at once, the later thus finds out, and its claim goes back to the queue.
 */
final class FleetClaim {
  private final Admission admission;
  private final Claim claim;
  private final CompletableFuture<Grant> answer = new CompletableFuture<>();

  private FleetClaim(Admission admission, Claim claim) {
    this.admission = admission;
    this.claim = claim;
  }

  static CompletableFuture<Grant> request(Admission admission, Claim claim) {
    FleetClaim confirmation = new FleetClaim(admission, claim);
    confirmation.ask();
    return confirmation.answer;
  }

  private void ask() {
    CompletableFuture<Grant> local = admission.requestLocally(claim, Lane.LARGE);
    var unusedCancel = answer.whenComplete((grant, cancelled) -> local.cancel(false));
    var unused = local.thenAccept(this::onLocalAnswer);
  }

  private void onLocalAnswer(Grant grant) {
    if (grant instanceof Grant.Granted granted) {
      var unused =
          Objects.requireNonNull(granted.reservation().recorded).thenRun(() -> onRecorded(granted));
    } else {
      answer.complete(grant);
    }
  }

  private void onRecorded(Grant.Granted granted) {
    if (!admission.stillFits(granted.reservation()) || !answer.complete(granted)) {
      granted.reservation().release(Ending.UNSENT);
      if (!answer.isDone()) {
        ask();
      }
    }
  }
}
