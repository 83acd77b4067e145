package levee.proxy.headroom;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import levee.model.ledger.Headroom;

/**
 * One poll of every node's headroom. For one thread.
 *
 * <p>It asks when each series was last scraped, then for the value <em>at that time</em>, so a
 * scrape that lands between the two calls cannot pair one's value with the other's time. A value is
 * fetched once per scrape; most polls are the first call alone.
 *
 * <p>A sample's age is Prometheus's time of answering less its time of scraping. Both are by its
 * clock, so skew against ours cancels. The age is counted back from when we asked, which errs
 * early: the ledger may then charge a query twice, but never misses one.
 */
final class HeadroomReader {
  private static final int MAX_SERIES_PER_NODE = 8;

  private record Scrape(int node, Map<String, String> labels, Instant time) {}

  private final PrometheusSettings settings;
  private final PrometheusClient prometheus;
  private final NodeMatcher matcher;
  private final int nodes;
  private final LongSupplier clock;

  /** So that a scrape keeps one local time, however often it is seen. */
  private Map<Scrape, Headroom.Known> seen = Map.of();

  HeadroomReader(
      PrometheusSettings settings,
      PrometheusClient prometheus,
      NodeMatcher matcher,
      int nodes,
      LongSupplier clock) {
    this.settings = settings;
    this.prometheus = prometheus;
    this.matcher = matcher;
    this.nodes = nodes;
    this.clock = clock;
  }

  /** A reading for each node, in order. */
  List<HeadroomReading> poll() throws InterruptedException {
    try {
      Poll poll = new Poll(clock.getAsLong(), prometheus.query(settings.query().sampleTimes()));
      List<HeadroomReading> readings = new ArrayList<>();
      for (int node = 0; node < nodes; node++) {
        readings.add(poll.readNode(node));
      }
      seen = poll.found;
      return readings;
    } catch (PrometheusException e) {
      return Collections.nCopies(nodes, HeadroomReading.failed(e));
    }
  }

  private final class Poll {
    private final long askedAtNanos;
    private final List<PrometheusSeries> sampleTimes;
    private final Map<Scrape, Headroom.Known> found = new HashMap<>();

    Poll(long askedAtNanos, List<PrometheusSeries> sampleTimes) {
      this.askedAtNanos = askedAtNanos;
      this.sampleTimes = sampleTimes;
    }

    HeadroomReading readNode(int node) throws PrometheusException, InterruptedException {
      if (sampleTimes.isEmpty()) {
        return HeadroomReading.unknown(
            "Prometheus has no memory metric",
            settings.query().selector() + " is empty; check the exporter and prometheus.preset");
      }
      List<PrometheusSeries> matches = matcher.select(node, sampleTimes);
      if (matches.isEmpty()) {
        return HeadroomReading.unknown(
            "Prometheus has no series for the node", matcher.explainMiss(node, sampleTimes));
      }
      if (matches.size() > MAX_SERIES_PER_NODE) {
        return HeadroomReading.unknown(
            "too many series match the node", "narrow prometheus.matchers");
      }
      List<HeadroomReading> readings = new ArrayList<>();
      for (PrometheusSeries match : matches) {
        readings.add(readSeries(node, match));
      }
      return readings.size() == 1 ? readings.get(0) : mostCautious(readings);
    }

    private HeadroomReading readSeries(int node, PrometheusSeries sampleTime)
        throws PrometheusException, InterruptedException {
      Instant scrapedAt = PrometheusAnswers.instant(sampleTime.last().value());
      Duration age = Duration.between(scrapedAt, sampleTime.last().time());
      Scrape scrape = new Scrape(node, sampleTime.labels(), scrapedAt);
      Headroom.Known known = seen.get(scrape);
      if (known != null) {
        found.put(scrape, known);
        // A cache in front of Prometheus would repeat the same young age for ever.
        Duration ageHere = Duration.ofNanos(askedAtNanos - known.sampledAtNanos());
        return ageHere.compareTo(settings.maxAge()) > 0
            ? stale(ageHere)
            : new HeadroomReading(known, "");
      }
      if (age.compareTo(settings.maxAge()) > 0) {
        return stale(age);
      }
      HeadroomReading reading =
          readValue(scrape, askedAtNanos - (age.isNegative() ? 0 : age.toNanos()));
      if (reading.headroom() instanceof Headroom.Known fresh) {
        found.put(scrape, fresh);
      }
      return reading;
    }

    private HeadroomReading readValue(Scrape scrape, long sampledAtNanos)
        throws PrometheusException, InterruptedException {
      String promql = settings.query().bytes();
      List<PrometheusSeries> values =
          matcher.select(scrape.node(), prometheus.query(promql, scrape.time()));
      // An expression may have dropped labels; if not, only the very same series counts.
      List<PrometheusSeries> same =
          values.stream().filter(s -> s.labels().equals(scrape.labels())).toList();
      if (values.isEmpty()) {
        return HeadroomReading.unknown(
            "the memory query has no value for the node",
            "it must keep the label " + settings.label() + ": " + promql);
      }
      double bytes =
          (same.isEmpty() ? values : same)
              .stream().mapToDouble(series -> series.last().value()).min().orElseThrow();
      if (!Double.isFinite(bytes) || bytes < 0) {
        String what = Double.isNaN(bytes) ? "NaN" : bytes < 0 ? "negative" : "infinite";
        return HeadroomReading.unknown("the memory sample is " + what, promql);
      }
      return new HeadroomReading(new Headroom.Known((long) bytes, sampledAtNanos), "");
    }
  }

  private HeadroomReading stale(Duration age) {
    return HeadroomReading.unknown(
        "the memory sample is stale",
        "%d s old, and prometheus.max_age is %d s"
            .formatted(age.toSeconds(), settings.maxAge().toSeconds()));
  }

  /** Nothing says which series is right, so take the least memory and the earliest time. */
  private static HeadroomReading mostCautious(List<HeadroomReading> readings) {
    String problem =
        "several series match, and the lowest is used"
            + " (pick one with prometheus.matchers or prometheus.instances)";
    return readings.stream()
        .map(HeadroomReading::headroom)
        .filter(Headroom.Known.class::isInstance)
        .map(Headroom.Known.class::cast)
        .reduce(
            (a, b) ->
                new Headroom.Known(
                    Math.min(a.bytes(), b.bytes()),
                    Math.min(a.sampledAtNanos(), b.sampledAtNanos())))
        .map(known -> new HeadroomReading(known, problem))
        .orElse(readings.get(0));
  }
}
