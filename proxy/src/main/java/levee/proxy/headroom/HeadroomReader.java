package levee.proxy.headroom;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import levee.model.ledger.Headroom;

/**
 * One poll of every node's headroom. For one thread.
 *
 * <p>One query gives each series' value and the time of its last scrape, so both are of one scrape
 * and one replica.
 *
 * <p>A sample's age is Prometheus's time of answering less its time of scraping. Both are by its
 * clock, so skew against ours cancels. The age is counted back from when we asked, which errs
 * early: the ledger may then charge a query twice, but never misses one.
 */
final class HeadroomReader {
  private static final int MAX_SERIES_PER_NODE = 8;
  private static final Duration NOTABLE_DELAY = Duration.ofSeconds(5);

  private record Scrape(Map<String, String> labels, Instant time) {}

  private record Dated(long sampledAtNanos, long lastSeenNanos) {}

  private final PrometheusSettings settings;
  private final PrometheusClient prometheus;
  private final NodeMatcher matcher;
  private final MissingSeries missing;
  private final ExporterClocks exporterClocks;
  private final int nodes;
  private final LongSupplier clock;
  private final String promql;

  /**
   * A scrape keeps one local time, however often it is seen. A cache in front of Prometheus would
   * otherwise repeat the same young age for ever.
   */
  private final Map<Scrape, Dated> seen = new HashMap<>();

  HeadroomReader(
      PrometheusSettings settings,
      PrometheusClient prometheus,
      NodeMatcher matcher,
      int nodes,
      LongSupplier clock) {
    this.settings = settings;
    this.prometheus = prometheus;
    this.matcher = matcher;
    this.missing = new MissingSeries(settings, prometheus, matcher, clock);
    this.exporterClocks = new ExporterClocks(settings, prometheus);
    this.nodes = nodes;
    this.clock = clock;
    this.promql =
        new Union()
            .add("time", settings.query().sampleTimes())
            .add("bytes", settings.query().bytes())
            .add("evaluated", "vector(time())")
            .promql();
  }

  /** A reading for each node, in order. */
  List<HeadroomReading> poll() throws InterruptedException {
    try {
      long askedAtNanos = clock.getAsLong();
      Poll poll = new Poll(askedAtNanos, prometheus.ask(promql));
      List<HeadroomReading> readings = new ArrayList<>();
      for (int node = 0; node < nodes; node++) {
        readings.add(poll.withNotes(poll.readNode(node)));
      }
      seen.values().removeIf(s -> askedAtNanos - s.lastSeenNanos() > settings.maxAge().toNanos());
      return readings;
    } catch (PrometheusException e) {
      return Collections.nCopies(nodes, HeadroomReading.failed(e));
    }
  }

  private final class Poll {
    private final long askedAtNanos;
    private final PrometheusAnswer answer;
    private final List<PrometheusSeries> sampleTimes;
    private final List<PrometheusSeries> values;
    private boolean clocksMeasured;

    Poll(long askedAtNanos, PrometheusAnswer answer) {
      this.askedAtNanos = askedAtNanos;
      this.answer = answer;
      this.sampleTimes = answer.part("time");
      this.values = answer.part("bytes");
    }

    HeadroomReading readNode(int node) throws PrometheusException, InterruptedException {
      List<PrometheusSeries> matches = LiveSeries.among(matcher.select(node, sampleTimes));
      if (matches.isEmpty()) {
        return noSeries(node);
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

    private HeadroomReading noSeries(int node) throws InterruptedException {
      if (sampleTimes.isEmpty()) {
        String empty =
            settings.query().selector() + " is empty; check the exporter and prometheus.preset";
        return HeadroomReading.unknown(
            "Prometheus has no memory metric", missing.cause(node).orElse(empty));
      }
      return HeadroomReading.unknown(
          "Prometheus has no series for the node",
          missing.cause(node).orElseGet(() -> matcher.explainMiss(node, sampleTimes)));
    }

    private HeadroomReading readSeries(int node, PrometheusSeries sampleTime)
        throws PrometheusException, InterruptedException {
      long sampledAtNanos = date(sampleTime);
      Duration lead = exporterClocks.lead(sampleTime);
      if (lead.compareTo(ExporterClocks.MAX_LEAD) > 0) {
        return HeadroomReading.unknown(
            "the exporter's clock is wrong",
            "it is at least %d s ahead of Prometheus's".formatted(lead.toSeconds()));
      }
      Duration age = Duration.ofNanos(askedAtNanos - sampledAtNanos);
      if (age.compareTo(settings.maxAge()) > 0) {
        return HeadroomReading.stale(age, settings.maxAge());
      }
      List<PrometheusSeries> own = valuesOf(node, sampleTime);
      if (own.isEmpty()) {
        return HeadroomReading.unknown(
            "the memory query has no value for the node",
            settings.query().adviceOnNoValue(settings.label()));
      }
      double bytes = own.stream().mapToDouble(series -> series.last().value()).min().orElseThrow();
      return Double.isFinite(bytes) && bytes >= 0
          ? new HeadroomReading(new Headroom.Known((long) bytes, sampledAtNanos), "")
          : HeadroomReading.impossible(bytes, settings.query().bytes());
    }

    /** An expression may have changed the labels. A value that has another series' is not ours. */
    private List<PrometheusSeries> valuesOf(int node, PrometheusSeries sampleTime) {
      List<PrometheusSeries> all = matcher.select(node, values);
      List<PrometheusSeries> same = all.stream().filter(sampleTime::hasSameLabels).toList();
      return same.isEmpty()
          ? all.stream().filter(v -> sampleTimes.stream().noneMatch(v::hasSameLabels)).toList()
          : same;
    }

    /** When the sample was taken, on our clock. */
    private long date(PrometheusSeries sampleTime)
        throws PrometheusException, InterruptedException {
      var scrape =
          new Scrape(sampleTime.labels(), PrometheusAnswers.instant(sampleTime.last().value()));
      Dated before = seen.get(scrape);
      long sampledAtNanos =
          before == null ? askedAtNanos - ageNanos(scrape, sampleTime) : before.sampledAtNanos();
      seen.put(scrape, new Dated(sampledAtNanos, askedAtNanos));
      return sampledAtNanos;
    }

    private long ageNanos(Scrape scrape, PrometheusSeries sampleTime)
        throws PrometheusException, InterruptedException {
      Instant now = answeredAt(sampleTime);
      if (settings.query().isStampedByExporter() && !clocksMeasured) {
        exporterClocks.measure(now, askedAtNanos);
        clocksMeasured = true;
      }
      Duration age = Duration.between(scrape.time(), now).plus(exporterClocks.lead(sampleTime));
      return Math.max(0, NANOSECONDS.convert(age));
    }

    HeadroomReading withNotes(HeadroomReading reading) {
      if (reading.headroom() instanceof Headroom.Unknown) {
        return answer.warnings().isEmpty()
            ? reading
            : reading.noting("the answer may be partial: " + answer.warnings());
      }
      return answer.part("evaluated").stream()
          .map(at -> Duration.between(PrometheusAnswers.instant(at.last().value()), answeredAt(at)))
          .filter(delay -> delay.compareTo(NOTABLE_DELAY) > 0)
          .findFirst()
          .map(delay -> reading.noting(adviceOnDelay(delay)))
          .orElse(reading);
    }
  }

  /** VictoriaMetrics rounds its time down to a second, which would make a sample look younger. */
  private static Instant answeredAt(PrometheusSeries series) {
    Instant time = series.last().time();
    return time.toEpochMilli() % 1000 == 0 ? time.plusMillis(999) : time;
  }

  private static String adviceOnDelay(Duration delay) {
    return ("the server answers %d s late. That is safe, but finished queries stay charged that"
            + " much longer, so fewer large ones are admitted. If it is VictoriaMetrics, start it"
            + " with -search.latencyOffset=1s")
        .formatted(delay.toSeconds());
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
        .orElse(Collections.max(readings, Comparator.comparing(HeadroomReading::impossibleValue)));
  }
}
