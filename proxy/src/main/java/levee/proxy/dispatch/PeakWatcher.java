package levee.proxy.dispatch;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import levee.model.cost.CostLearner;
import levee.model.cost.CostLearners;
import levee.model.cost.Peak;
import levee.model.cost.Price;
import levee.model.cost.Workload;
import levee.model.ledger.Headroom;
import levee.protocol.schema.RiakVersion;
import org.jspecify.annotations.Nullable;

/**
 * Finds the queries whose peak a scrape can be shown to have caught, and teaches them to the cost
 * model. HeadroomSamples arrive late, so a query is judged once every node has reported its
 * aftermath. Thread-safe, and never blocks for long: refits run on the executor.
 */
public final class PeakWatcher {
  /** Smaller queries disturb no measurement, and are not tracked. */
  private static final long NOTICEABLE_BYTES = 4_000_000;

  /** Smaller queries are lost in the noise of a machine's free memory. */
  public static final long MEASURABLE_BYTES = 50_000_000;

  private static final int MAX_RUNS = 256;

  /** A run is forgotten after this long, even if its end or its samples never came. */
  private static final Duration MAX_AGE = Duration.ofMinutes(8);

  private final Map<Integer, HeadroomSamples> nodes = new HashMap<>();
  private final CostLearners learners;
  private final LongSupplier clock;
  private final Executor background;
  private final Deque<Tracked> runs = new ArrayDeque<>();

  /** Runs that ended by this time may have been dropped for lack of room. */
  private long forgottenUntilNanos;

  private boolean forgotten;

  /** A query on its way. */
  public interface Run {
    /** A query too small to disturb a measurement, or to be measured. */
    Run UNTRACKED = actual -> {};

    /**
     * Only the first call counts.
     *
     * @param actual the workload by the reply's own row count, if its peak is to teach the model
     */
    void ended(@Nullable Workload actual);

    /** For a run that has ended and teaches nothing. Completes when the samples have spoken. */
    default CompletableFuture<PeakMeasurement> measure() {
      return completedFuture(PeakMeasurement.Missed.TOO_SHALLOW);
    }
  }

  public PeakWatcher(int nodes, CostLearners learners, LongSupplier clock, Executor background) {
    setNodes(IntStream.range(0, nodes).boxed().toList());
    this.learners = learners;
    this.clock = clock;
    this.background = background;
  }

  /** The nodes whose samples a run waits for. */
  public synchronized void setNodes(List<Integer> listed) {
    nodes.keySet().retainAll(listed);
    listed.forEach(node -> nodes.putIfAbsent(node, new HeadroomSamples()));
  }

  Run started(RiakVersion version, Price price) {
    return price.bytes() < NOTICEABLE_BYTES ? Run.UNTRACKED : track(version, price);
  }

  private synchronized Tracked track(RiakVersion version, Price price) {
    var run = new Tracked(learners.of(version), price.bytes(), clock.getAsLong());
    if (runs.size() == MAX_RUNS) {
      Tracked dropped = runs.stream().filter(r -> r.ended).findFirst().orElse(runs.getFirst());
      runs.remove(dropped);
      dropped.conclude(PeakMeasurement.Missed.OTHER_QUERIES);
      long untilNanos = dropped.ended ? dropped.endNanos : run.startNanos;
      if (!forgotten || untilNanos - forgottenUntilNanos > 0) {
        forgottenUntilNanos = untilNanos;
      }
      forgotten = true;
    }
    runs.addLast(run);
    return run;
  }

  public synchronized void onHeadroom(int node, Headroom headroom) {
    HeadroomSamples samples = nodes.get(node);
    if (samples != null && headroom instanceof Headroom.Known sample) {
      samples.add(sample);
      runs.stream().filter(run -> run.listener != null).forEach(this::judge);
    }
    long now = clock.getAsLong();
    while (!runs.isEmpty() && now - runs.getFirst().startNanos > MAX_AGE.toNanos()) {
      runs.removeFirst().conclude(PeakMeasurement.Missed.NO_SCRAPE);
    }
  }

  private void judge(Tracked run) {
    List<HeadroomDip> dips =
        nodes.values().stream()
            .flatMap(n -> HeadroomDip.of(n, run.startNanos, run.endNanos).stream())
            .toList();
    if (dips.size() == nodes.size()) {
      run.conclude(
          dips.stream().allMatch(dip -> alone(run, dip))
              ? PeakMeasurement.of(dips, run.priceBytes)
              : PeakMeasurement.Missed.OTHER_QUERIES);
    }
  }

  /** Whether other queries' memory stayed out of the samples that make this dip. */
  private boolean alone(Tracked run, HeadroomDip dip) {
    long fromNanos = dip.steadySinceNanos() - HeadroomDip.LINGER.toNanos();
    long toNanos = run.endNanos + HeadroomDip.CATCH_WINDOW.toNanos();
    double othersBytes =
        runs.stream()
            .filter(other -> !other.equals(run) && other.overlaps(fromNanos, toNanos))
            .mapToDouble(other -> (double) other.priceBytes)
            .sum();
    return othersBytes <= PeakMeasurement.TOLERANCE * run.priceBytes
        && !(forgotten && forgottenUntilNanos - fromNanos > 0);
  }

  /** A run that may disturb others, or be measured itself. Guarded by the watcher's lock. */
  private final class Tracked implements Run {
    private final CostLearner learner;
    private final long priceBytes;
    private final long startNanos;
    private long endNanos;
    private boolean ended;
    private @Nullable Consumer<PeakMeasurement> listener;

    private Tracked(CostLearner learner, long priceBytes, long startNanos) {
      this.learner = learner;
      this.priceBytes = priceBytes;
      this.startNanos = startNanos;
    }

    @Override
    public void ended(@Nullable Workload actual) {
      // A price far from the reply's own was made for other rows, and is no yardstick for the dip.
      boolean measurable =
          actual != null && priceBytes >= MEASURABLE_BYTES && isAbout(priceOf(actual));
      end(actual != null && measurable ? measured -> teach(actual, measured) : null);
    }

    @Override
    public CompletableFuture<PeakMeasurement> measure() {
      CompletableFuture<PeakMeasurement> measured = new CompletableFuture<>();
      synchronized (PeakWatcher.this) {
        listener = measured::complete;
      }
      return measured;
    }

    /** The listener is called once, under the watcher's lock, when the samples have spoken. */
    private void end(@Nullable Consumer<PeakMeasurement> listener) {
      synchronized (PeakWatcher.this) {
        if (!ended) {
          ended = true;
          endNanos = clock.getAsLong();
          this.listener = listener;
        }
      }
    }

    private long priceOf(Workload actual) {
      return learner.model().price(actual).bytes();
    }

    private boolean isAbout(long bytes) {
      return bytes < 2 * priceBytes && priceBytes < 2 * bytes;
    }

    private void teach(Workload actual, PeakMeasurement measured) {
      if (measured instanceof PeakMeasurement.Caught caught) {
        var peak = new Peak(actual, caught.bytes(), endNanos - startNanos);
        background.execute(() -> learner.observe(peak));
      }
    }

    private void conclude(PeakMeasurement measured) {
      Consumer<PeakMeasurement> waiting = listener;
      listener = null;
      if (waiting != null) {
        waiting.accept(measured);
      }
    }

    private boolean overlaps(long fromNanos, long toNanos) {
      return startNanos - toNanos < 0 && (!ended || endNanos - fromNanos > 0);
    }
  }
}
