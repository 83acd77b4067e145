package levee.proxy.size;

import java.time.Duration;
import java.util.Comparator;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import levee.model.ledger.Priority;
import levee.protocol.wire.RiakError;
import levee.proxy.cluster.Failures;
import levee.proxy.cluster.NodeException;
import levee.proxy.cluster.RiakException;
import levee.proxy.plan.Prediction;
import levee.proxy.plan.Prediction.Basis;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;
import levee.proxy.plan.RefusedException;
import levee.proxy.size.Estimator.Question;
import org.jspecify.annotations.Nullable;

/** One question that needs counting, from when it is asked until its counting ends. */
final class CountJob {
  /** Those still awaited, then by priority, then the shortest range. */
  static final Comparator<CountJob> URGENCY =
      Comparator.<CountJob, Boolean>comparing(job -> job.answer.isDone())
          .thenComparing(job -> job.question.request().priority(), Comparator.reverseOrder())
          .thenComparingLong(job -> job.subject.window().widthMs());

  /** How long counting goes on after the deadline, for the client's next try. */
  private static final long LINGER_NANOS = Duration.ofSeconds(30).toNanos();

  private static final int MAX_FAILURES_IN_A_ROW = 2;

  final Question question;
  final IndexedScan subject;
  final CompletableFuture<Prediction> answer = new CompletableFuture<>();
  private Counter counter;
  private final Estimator estimator;
  private final CountSender sender;
  private int failures;
  private boolean over;

  CountJob(
      Question question,
      IndexedScan subject,
      Counter counter,
      Estimator estimator,
      CountSender sender) {
    this.question = question;
    this.subject = subject;
    this.counter = counter;
    this.estimator = estimator;
    this.sender = sender;
  }

  /** Answers if it can, and says whether no more counting is needed. */
  boolean settle() {
    if (!over && !counter.isBusy()) {
      Prediction known = estimator.settled(question, subject, sender.nowMs());
      boolean rough = known != null && question.closely() && known.basis() == Basis.AT_LEAST;
      if (known != null && !(rough && counter.refinesEstimate())) {
        end(known);
      }
    }
    if (!over
        && sender.nanos() - question.request().deadlineNanos() > (isSurvey() ? 0 : LINGER_NANOS)) {
      end(last());
    }
    return over;
  }

  /** Starts the next query. If there is none, it answers, and returns null. */
  @Nullable CompletableFuture<?> step() {
    CompletableFuture<?> next = counter.next();
    if (next != null) {
      return next.thenRun(() -> failures = 0);
    }
    OptionalLong bound =
        counter instanceof PartitionCounter partition
            ? partition.uncountableRows()
            : OptionalLong.empty();
    Prediction last = last();
    end(
        bound.isPresent() && last.basis() == Basis.COUNTING
            ? estimator.uncountable(subject, question.encoding(), bound.getAsLong())
            : last);
    return null;
  }

  /** A query that was small when last counted keeps half of its wait for a node's workers. */
  void onHalfTime() {
    if (!question.closely() && estimator.wasFew(subject, sender.nowMs())) {
      onDeadline();
    }
  }

  void onDeadline() {
    if (!answer.isDone()) {
      Prediction known = estimator.settled(question, subject, sender.nowMs());
      answer.complete(known != null ? known : last());
    }
  }

  /** Gives up, unless the cause may pass. */
  void onFailure(Throwable cause) {
    boolean busy =
        (cause instanceof CountDeniedException denial && denial.denied().reason().temporary())
            || (cause instanceof RiakException riak && isOverload(riak));
    if (!busy && ++failures >= MAX_FAILURES_IN_A_ROW) {
      abandon(cause);
    }
  }

  void abandon(Throwable cause) {
    Prediction last = last();
    end(
        last.basis() == Basis.COUNTING
            ? last.failed(new Prediction.Failure(refusal(cause), cause))
            : last);
  }

  private static Refusal refusal(Throwable cause) {
    if (cause instanceof RefusedException refused) {
      return refused.refusal();
    }
    return Refusal.of(
        cause instanceof NodeException ? RefusalReason.NO_NODE : RefusalReason.COUNT_FAILED,
        cause instanceof CountDeniedException denial
            ? denial.denied().detail()
            : Failures.describe(cause));
  }

  static boolean isOverload(RiakException riak) {
    return riak.error().code() == RiakError.SUBMIT && riak.error().message().contains("overload");
  }

  /** Whether counting for the other would do this one's work too. */
  boolean isCoveredBy(CountJob other) {
    return subject.series().equals(other.subject.series())
        && subject.window().equals(other.subject.window());
  }

  /** Goes on where a twin has got to: a plan holds progress that the index does not. */
  void join(CountJob twin) {
    if (isCoveredBy(twin)
        && !twin.over
        && question.request().priority() == twin.question.request().priority()) {
      counter = twin.counter;
    }
  }

  boolean isSurvey() {
    return question.request().priority() == Priority.BACKGROUND;
  }

  /** A survey is for counting, so stale counts and bounds are no answer to it. */
  private Prediction last() {
    return isSurvey() && subject.estimate(sender.nowMs()).unknownMs() > 0
        ? estimator.unfinished(subject, question.encoding(), sender.nowMs())
        : estimator.last(question, subject, sender.nowMs());
  }

  private void end(Prediction prediction) {
    over = true;
    answer.complete(prediction);
  }
}
