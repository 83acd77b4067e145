package levee.proxy.size;

import java.time.Duration;
import java.util.Comparator;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import levee.model.ledger.Priority;
import levee.protocol.wire.RiakError;
import levee.proxy.cluster.DeniedException;
import levee.proxy.cluster.RiakException;
import levee.proxy.plan.Prediction;
import levee.proxy.plan.Prediction.Basis;
import levee.proxy.size.Estimator.Question;
import org.jspecify.annotations.Nullable;

/** One question that needs counting, from when it is asked until its counting ends. */
final class CountJob {
  /** Those still awaited, then by priority, then the shortest range. */
  static final Comparator<CountJob> URGENCY =
      Comparator.<CountJob, Boolean>comparing(job -> job.answer.isDone())
          .thenComparing(job -> job.question.asker().priority(), Comparator.reverseOrder())
          .thenComparingLong(job -> job.subject.window().widthMs());

  /** How long counting goes on after the deadline, for the client's next try. */
  private static final long LINGER_NANOS = Duration.ofSeconds(30).toNanos();

  private static final int MAX_FAILURES_IN_A_ROW = 2;

  final Question question;
  final IndexedScan subject;
  final CompletableFuture<Prediction> answer = new CompletableFuture<>();
  private Counter counter;
  private final Estimator estimator;
  private final CountSender gate;
  private int failures;
  private boolean over;

  CountJob(
      Question question,
      IndexedScan subject,
      Counter counter,
      Estimator estimator,
      CountSender gate) {
    this.question = question;
    this.subject = subject;
    this.counter = counter;
    this.estimator = estimator;
    this.gate = gate;
  }

  /** Answers if it can, and says whether no more counting is needed. */
  boolean settle() {
    if (!over && !counter.isBusy()) {
      Prediction known = estimator.settled(question, subject, gate.nowMs());
      boolean rough = known != null && question.closely() && known.basis() == Basis.AT_LEAST;
      if (known != null && !(rough && counter.refinesEstimate())) {
        end(known);
      }
    }
    if (!over
        && gate.nanos() - question.asker().deadlineNanos() > (isSurvey() ? 0 : LINGER_NANOS)) {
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
    if (!question.closely() && estimator.wasFew(subject, gate.nowMs())) {
      onDeadline();
    }
  }

  void onDeadline() {
    if (!answer.isDone()) {
      Prediction known = estimator.settled(question, subject, gate.nowMs());
      answer.complete(known != null ? known : last());
    }
  }

  /** Gives up, unless the cause may pass. */
  void onFailure(Throwable cause) {
    boolean busy =
        (cause instanceof DeniedException denial && denial.denied().reason().temporary())
            || (cause instanceof RiakException riak && isOverload(riak));
    if (!busy && ++failures >= MAX_FAILURES_IN_A_ROW) {
      abandon(cause);
    }
  }

  void abandon(Throwable cause) {
    Prediction last = last();
    end(last.basis() == Basis.COUNTING ? last.failed(cause) : last);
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
        && question.asker().priority() == twin.question.asker().priority()) {
      counter = twin.counter;
    }
  }

  boolean isSurvey() {
    return question.asker().priority() == Priority.BACKGROUND;
  }

  /** A survey is for counting, so stale counts and bounds are no answer to it. */
  private Prediction last() {
    return isSurvey() && subject.estimate(gate.nowMs()).unknownMs() > 0
        ? estimator.unfinished(subject, question.encoding(), gate.nowMs())
        : estimator.last(question, subject, gate.nowMs());
  }

  private void end(Prediction prediction) {
    over = true;
    answer.complete(prediction);
  }
}
