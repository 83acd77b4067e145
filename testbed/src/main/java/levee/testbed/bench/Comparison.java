package levee.testbed.bench;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import org.apache.commons.math3.stat.StatUtils;

/** Sends one work to each front in alternating rounds, and words the outcome as rows of a table. */
final class Comparison {
  static final String HEADING =
      """
      | work | through | requests/s | spread | p50 µs | p99 µs | CPU µs/request | requests/s to %1$s | p99 to %1$s |
      |---|---|--:|--:|--:|--:|--:|--:|--:|
      """;

  private static final int WARM_UP_RUNS = 5;

  private record Round(double perSecond, double p50Micros, double p99Micros, double cpuMicros) {}

  /**
   * Half of each work's warm-up comes before any work is measured, and half just before its own.
   */
  record Plan(Duration warmUp, Duration length, int rounds) {}

  private final Load load;
  private final Plan plan;
  private final List<Front> fronts;
  private final Front yardstick;

  Comparison(Load load, Plan plan, List<Front> fronts, Front yardstick) {
    this.load = load;
    this.plan = plan;
    this.fronts = fronts;
    this.yardstick = yardstick;
  }

  /**
   * Gives Levee's compiler its time with a work. Opening and closing connections is part of that,
   * or the first round would undo what had been compiled.
   */
  void warmUp(List<Call> script, int connections) throws IOException, InterruptedException {
    Front levee = fronts.get(fronts.size() - 1);
    for (int i = 0; i < WARM_UP_RUNS; i++) {
      load.run(levee.address(), script, connections, plan.warmUp().dividedBy(2L * WARM_UP_RUNS));
    }
  }

  String run(String work, List<Call> script, int connections)
      throws IOException, InterruptedException {
    warmUp(script, connections);
    Map<Front, List<Round>> rounds = new LinkedHashMap<>();
    for (Front front : fronts) {
      load.run(front.address(), script, connections, plan.length());
      rounds.put(front, new ArrayList<>());
    }
    List<Front> order = new ArrayList<>(fronts);
    for (int round = 0; round < plan.rounds(); round++) {
      for (Front front : order) {
        Objects.requireNonNull(rounds.get(front)).add(round(front, script, connections));
      }
      Collections.rotate(order, 1);
    }
    List<Round> base = Objects.requireNonNull(rounds.get(yardstick));
    var text = new StringBuilder();
    rounds.forEach((front, own) -> text.append(row(work, front, own, base)));
    return text.toString();
  }

  private Round round(Front front, List<Call> script, int connections)
      throws IOException, InterruptedException {
    Load.Metered metered = load.meter(front, script, connections, plan.length());
    Load.Run run = metered.run();
    double requests = (double) run.latencies().getTotalCount();
    return new Round(
        requests * 1e9 / (double) run.elapsed().toNanos(),
        (double) run.latencies().getValueAtPercentile(50) / 1e3,
        (double) run.latencies().getValueAtPercentile(99) / 1e3,
        (double) metered.cpu().toNanos() / 1e3 / requests);
  }

  /** The spread is half the distance between the rounds' quartiles. */
  private static String row(String work, Front front, List<Round> own, List<Round> base) {
    double perSecond = median(own, Round::perSecond);
    double[] all = own.stream().mapToDouble(Round::perSecond).toArray();
    return String.format(
        Locale.ROOT,
        "| %s | %s | %s | ±%.0f%% | %,.0f | %,.0f | %s | %.2f | %.2f |\n",
        work,
        front.name(),
        figure(perSecond),
        50 * (StatUtils.percentile(all, 75) - StatUtils.percentile(all, 25)) / perSecond,
        median(own, Round::p50Micros),
        median(own, Round::p99Micros),
        front.process() == null ? "" : figure(median(own, Round::cpuMicros)),
        ratio(own, base, Round::perSecond),
        ratio(own, base, Round::p99Micros));
  }

  /** The median of each round's own ratio, since a shared machine's speed drifts between rounds. */
  private static double ratio(List<Round> own, List<Round> base, ToDoubleFunction<Round> figure) {
    double[] ratios = new double[own.size()];
    Arrays.setAll(
        ratios, i -> figure.applyAsDouble(own.get(i)) / figure.applyAsDouble(base.get(i)));
    return StatUtils.percentile(ratios, 50);
  }

  private static String figure(double value) {
    return String.format(Locale.ROOT, value < 10 ? "%.2f" : value < 100 ? "%.1f" : "%,.0f", value);
  }

  private static double median(List<Round> rounds, ToDoubleFunction<Round> figure) {
    return StatUtils.percentile(rounds.stream().mapToDouble(figure).toArray(), 50);
  }
}
