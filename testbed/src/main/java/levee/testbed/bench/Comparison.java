package levee.testbed.bench;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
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

  private record Round(double perSecond, double p50Micros, double p99Micros, double cpuMicros) {}

  /** How long each front is loaded: once unmeasured, and then in each round. */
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

  String run(String work, List<Call> script, int connections)
      throws IOException, InterruptedException {
    Map<Front, List<Round>> rounds = new LinkedHashMap<>();
    for (Front front : fronts) {
      // Only the last front, Levee, has a compiler to wait for.
      boolean compiles = front.equals(fronts.get(fronts.size() - 1));
      load.run(front.address(), script, connections, plan.warmUp().dividedBy(compiles ? 1 : 4));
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
    Duration cpuBefore = front.cpu();
    Load.Run run = load.run(front.address(), script, connections, plan.length());
    double requests = (double) run.latencies().getTotalCount();
    return new Round(
        requests * 1e9 / (double) run.elapsed().toNanos(),
        (double) run.latencies().getValueAtPercentile(50) / 1e3,
        (double) run.latencies().getValueAtPercentile(99) / 1e3,
        (double) front.cpu().minus(cpuBefore).toNanos() / 1e3 / (requests + connections));
  }

  /** The spread is half the distance from the slowest round to the fastest. */
  private static String row(String work, Front front, List<Round> own, List<Round> base) {
    double perSecond = median(own, Round::perSecond);
    var all = own.stream().mapToDouble(Round::perSecond).summaryStatistics();
    return String.format(
        Locale.ROOT,
        "| %s | %s | %s | ±%.0f%% | %,.0f | %,.0f | %s | %.2f | %.2f |\n",
        work,
        front.name(),
        figure(perSecond),
        50 * (all.getMax() - all.getMin()) / perSecond,
        median(own, Round::p50Micros),
        median(own, Round::p99Micros),
        front.process() == null ? "" : figure(median(own, Round::cpuMicros)),
        perSecond / median(base, Round::perSecond),
        median(own, Round::p99Micros) / median(base, Round::p99Micros));
  }

  private static String figure(double value) {
    return String.format(Locale.ROOT, value < 10 ? "%.2f" : value < 100 ? "%.1f" : "%,.0f", value);
  }

  private static double median(List<Round> rounds, ToDoubleFunction<Round> figure) {
    return StatUtils.percentile(rounds.stream().mapToDouble(figure).toArray(), 50);
  }
}
