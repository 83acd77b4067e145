package levee.proxy.size;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import levee.model.density.Count;
import levee.model.density.CountPlan;
import levee.model.density.Step;
import levee.protocol.wire.RiakError;
import levee.proxy.cluster.Failures;
import levee.proxy.cluster.RiakException;
import org.jspecify.annotations.Nullable;

/** Carries out a {@link CountPlan} on a table that has a quantum. */
final class RangeCounter implements Counter {
  private final CountSender sender;
  private final IndexedScan subject;
  private final SizeRequest request;
  private final String timeColumn;
  private final Scoutings scoutings;
  private final CountPlan plan;
  private final RowSampler sampler;

  RangeCounter(
      CountSender sender,
      IndexedScan subject,
      SizeRequest request,
      String timeColumn,
      long maxWidthMs,
      Scoutings scoutings) {
    this.scoutings = scoutings;
    this.sender = sender;
    this.subject = subject;
    this.request = request;
    this.timeColumn = timeColumn;
    plan = new CountPlan(subject.series(), subject.window(), maxWidthMs, sender.nowMs());
    sampler = new RowSampler(sender, subject, request);
  }

  @Override
  public @Nullable CompletableFuture<?> next() {
    if (sampler.isDue()) {
      return sampler.sample();
    }
    Step step = plan.next(sender.safeRows(subject, request), sender.nowMs());
    if (step == null) {
      return null;
    }
    var sql = CountStatements.count(subject, timeColumn, step.window(), step.teeth());
    return sender
        .run(subject, request, sql, step.window(), step.maxRows(), true)
        .handle(
            (result, failure) -> {
              if (result != null) {
                Count count = CountStatements.count(result, step.window());
                boolean wasScouted = plan.isScouted();
                plan.onCounted(step, count, sender.nowMs());
                if (plan.isScouted() && !wasScouted) {
                  scoutings.add(subject);
                }
                sampler.onCounted(count, step.isSample());
              } else if (!adapt(step, Failures.unwrap(failure))) {
                throw new CompletionException(Failures.unwrap(failure));
              }
              return step;
            });
  }

  /** Whether the plan can go on in another way. */
  private boolean adapt(Step step, Throwable failure) {
    if (failure instanceof CountDeniedException) {
      plan.onDenied();
    }
    if (!(failure instanceof RiakException riak) || CountJob.isOverload(riak)) {
      return false;
    }
    int code = riak.error().code();
    if (step.isSample() && code != RiakError.TOO_MANY_QUANTA) {
      plan.onSampleRejected();
      return true;
    }
    boolean tooLarge =
        code == RiakError.RESULT_TOO_BIG
            || code == RiakError.TOO_MANY_QUANTA
            || code == RiakError.TIMEOUT;
    return tooLarge && plan.onTooLarge(step);
  }

  @Override
  public boolean isBusy() {
    return sampler.isDue();
  }

  @Override
  public boolean refinesEstimate() {
    plan.scoutFirst();
    return plan.wantsScouting(sender.nowMs());
  }
}
