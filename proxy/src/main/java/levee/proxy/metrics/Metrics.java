package levee.proxy.metrics;

import io.prometheus.client.Collector;
import io.prometheus.client.CollectorRegistry;
import io.prometheus.client.exporter.common.TextFormat;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.Function;

/**
 * One server's metrics. Names are given in full, as they are scraped ({@code levee_queries_total}),
 * and each is registered once. Safe for any thread.
 */
public final class Metrics {
  public static final String CONTENT_TYPE = TextFormat.CONTENT_TYPE_004;

  /** Label values may come from clients (table names), so each metric's series are capped. */
  static final int MAX_SERIES = 500;

  private final CollectorRegistry registry = new CollectorRegistry();

  /** A count that only grows. */
  public static final class Counter {
    private final io.prometheus.client.Counter.Child child;

    private Counter(io.prometheus.client.Counter.Child child) {
      this.child = child;
    }

    public void increment() {
      child.inc();
    }
  }

  /** Observations counted in buckets. */
  public static final class Histogram {
    private final io.prometheus.client.Histogram histogram;

    private Histogram(io.prometheus.client.Histogram histogram) {
      this.histogram = histogram;
    }

    public void observe(double value) {
      histogram.observe(value);
    }
  }

  /** The series of one metric, by their label values. */
  public static final class Family<T> {
    private final Map<List<String>, T> series = new ConcurrentHashMap<>();
    private final Function<List<String>, T> create;

    private Family(Function<String[], T> create) {
      this.create = values -> create.apply(values.toArray(String[]::new));
    }

    /**
     * The series with these values; a hot path looks it up once and keeps it. Past the cap, new
     * values share one series whose labels are all {@code other}.
     */
    public T labels(String... values) {
      List<String> key = List.of(values);
      T known = series.get(key);
      return known != null ? known : add(key);
    }

    private synchronized T add(List<String> key) {
      boolean fits = series.size() < MAX_SERIES || series.containsKey(key);
      return series.computeIfAbsent(fits ? key : Collections.nCopies(key.size(), "other"), create);
    }
  }

  /** Takes the current values of a metric that is read at each scrape. */
  @FunctionalInterface
  public interface Samples {
    void add(double value, String... labelValues);
  }

  public Counter counter(String name, String help) {
    return counters(name, help).labels();
  }

  public Family<Counter> counters(String name, String help, String... labelNames) {
    var counter =
        io.prometheus.client.Counter.build(name, help).labelNames(labelNames).register(registry);
    return new Family<>(values -> new Counter(counter.labels(values)));
  }

  public Histogram histogram(String name, String help, double[] buckets) {
    return new Histogram(
        io.prometheus.client.Histogram.build(name, help).buckets(buckets).register(registry));
  }

  /** Bucket bounds from {@code first}, each {@code factor} times the last. */
  public static double[] exponentialBuckets(double first, double factor, int count) {
    double[] bounds = new double[count];
    for (int i = 0; i < count; i++) {
      bounds[i] = first * Math.pow(factor, i);
    }
    return bounds;
  }

  /** A gauge that is read at each scrape, on the scraping thread. */
  public void gauge(String name, String help, DoubleSupplier value) {
    gauges(name, help, List.of(), samples -> samples.add(value.getAsDouble()));
  }

  /** As {@link #gauge}, with labels. An unknown value is left out, not reported as zero. */
  public void gauges(String name, String help, List<String> labelNames, Consumer<Samples> read) {
    registry.register(new Callback(name, Collector.Type.GAUGE, help, labelNames, read));
  }

  /** As {@link #gauges}, for totals that their owner already keeps. */
  public void totals(String name, String help, List<String> labelNames, Consumer<Samples> read) {
    registry.register(new Callback(name, Collector.Type.COUNTER, help, labelNames, read));
  }

  /** Everything, in the format of {@link #CONTENT_TYPE}. */
  public String scrape() {
    List<Collector.MetricFamilySamples> families = Collections.list(registry.metricFamilySamples());
    families.sort((a, b) -> a.name.compareTo(b.name));
    // The library's creation times would add a useless gauge beside every counter.
    families.forEach(f -> f.samples.removeIf(sample -> sample.name.equals(f.name + "_created")));
    StringWriter text = new StringWriter();
    try {
      TextFormat.write004(text, Collections.enumeration(families));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private static final class Callback extends Collector implements Collector.Describable {
    private final String name;
    private final Type type;
    private final String help;
    private final List<String> labelNames;
    private final Consumer<Samples> read;

    Callback(String name, Type type, String help, List<String> labelNames, Consumer<Samples> read) {
      checkMetricName(name);
      this.name = name;
      this.type = type;
      this.help = help;
      this.labelNames = labelNames;
      this.read = read;
    }

    @Override
    public List<MetricFamilySamples> describe() {
      return List.of(new MetricFamilySamples(name, type, help, List.of()));
    }

    @Override
    public List<MetricFamilySamples> collect() {
      List<MetricFamilySamples.Sample> samples = new ArrayList<>();
      read.accept(
          (value, labels) -> {
            if (samples.size() < MAX_SERIES) {
              samples.add(new MetricFamilySamples.Sample(name, labelNames, List.of(labels), value));
            }
          });
      return List.of(new MetricFamilySamples(name, type, help, samples));
    }
  }
}
