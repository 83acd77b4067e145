package levee.model.cost;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import levee.model.cost.Regression.Point;

/**
 * Holds the current model, and refits it to a cluster's own peaks. Reading never blocks; learning
 * takes milliseconds and belongs off the event loop.
 *
 * <p>An underestimate can kill a node, while an overestimate costs a refusal. So a peak above its
 * price raises the margin at once, and one below its fit counts as only a little below.
 */
public final class CostLearner {
  /** Whatever is learned, no workload is expected to take less than this share of its prior. */
  private static final double FLOOR = 0.6;

  /** No peak counts as more than this many times its prior. */
  private static final double CEILING = 4;

  /** A peak seen while serving counts as this share of a calibration's. */
  private static final double SERVED_WEIGHT = 0.1;

  /** The most of the vnodes' part of a peak that was seen to be served from memory they kept. */
  private static final double REUSED_SHARE = 0.75;

  private static final double MAX_STEP_UP = 2;
  private static final double MAX_STEP_DOWN = 0.85;

  /** The share of an underestimate's extra margin that outlasts each later peak. */
  private static final double FADE = 0.8;

  private final ShippedFit prior;
  private volatile CostModel model;
  private volatile LearnedPeaks learned = LearnedPeaks.NONE;

  public CostLearner(CostModel prior) {
    this.prior = prior.evidence();
    this.model = prior;
  }

  public CostModel model() {
    return model;
  }

  /** What to save. A new instance each time something has been learned, else the same. */
  public LearnedPeaks learned() {
    return learned;
  }

  /** Learns from a client's query whose peak was caught. */
  public synchronized void observe(Peak peak) {
    Workload workload = peak.workload();
    double least = MAX_STEP_DOWN * model.expectedBytes(workload);
    double most = MAX_STEP_UP * model.price(workload).bytes();
    long bytes = (long) Math.max(least, Math.min((double) fromRest(peak).bytes(), most));
    var believed = new Peak(workload, bytes, peak.elapsedNanos());
    restore(new LearnedPeaks(learned.calibrated(), join(learned.served(), List.of(believed))));
  }

  /** Learns from a calibration's peaks, which supersede those seen while serving. */
  public synchronized void calibrate(List<Peak> peaks) {
    List<Peak> believed = peaks.stream().map(this::fromRest).toList();
    restore(new LearnedPeaks(join(learned.calibrated(), believed), List.of()));
  }

  /**
   * A price must hold on a node that has just started, but on a working one the vnodes' workers
   * reuse the heaps of earlier queries: a COUNT of 220 MB then reads 49 MB. So a reading counts as
   * low only by what that cannot explain.
   */
  private Peak fromRest(Peak peak) {
    Workload workload = peak.workload();
    double reusable = REUSED_SHARE * model.price(workload).otherNodeBytes() / model.margin();
    long explained = Math.min(model.expectedBytes(workload), (long) (peak.bytes() + reusable));
    return new Peak(workload, Math.max(peak.bytes(), explained), peak.elapsedNanos());
  }

  /** Replaces all that has been learned. These peaks are taken as they are. */
  public synchronized void restore(LearnedPeaks peaks) {
    List<Point> served = points(peaks.served(), SERVED_WEIGHT);
    List<Point> calibrated = points(peaks.calibrated(), 1);
    List<Point> own = join(calibrated, served);
    Polynomial memory =
        own.isEmpty()
            ? prior.memory()
            : new Regression(
                    join(priorScaledTo(calibrated), own),
                    ShippedFit.NOISE_BYTES,
                    Polynomial.ZERO.plus(FLOOR, prior.memory()))
                .fit();
    // The shipped peaks stand for scatter, so they are compared with their own fit: against a fit
    // to a hungrier cluster they would all look safely low.
    double margin =
        new Residuals()
            .add(prior.memory(), prior.points())
            .add(memory, own)
            .margin(CostModel.COVERAGE);
    model = new CostModel(prior, memory, margin + recentExcess(served, memory, margin));
    learned = peaks;
  }

  /** On a cluster that is hungrier throughout, the shipped peaks would only drag the fit down. */
  private List<Point> priorScaledTo(List<Point> calibrated) {
    double hunger = new Residuals().add(prior.memory(), calibrated).margin(0.5);
    return prior.points().stream()
        .map(point -> new Point(point.values(), hunger * point.observed(), point.weight()))
        .toList();
  }

  private static double recentExcess(List<Point> served, Polynomial memory, double margin) {
    double excess = 0;
    for (Point point : served) {
      double fitted = memory.at(point.values());
      excess = Math.max(FADE * excess, point.observed() / fitted - margin);
    }
    return excess;
  }

  private List<Point> points(List<Peak> peaks, double weight) {
    var points = new ArrayList<Point>();
    for (Peak peak : peaks) {
      double[] values = ShippedFit.values(prior.version(), peak.workload());
      double expected = prior.memory().at(values);
      if (expected >= ShippedFit.NOISE_BYTES) {
        points.add(new Point(values, Math.min((double) peak.bytes(), CEILING * expected), weight));
      }
    }
    return points;
  }

  private static <T> List<T> join(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
