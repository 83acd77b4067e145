package levee.proxy.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class MetricsTest {
  private final Metrics metrics = new Metrics();

  @Test
  void showsCountersAndHistogramsWithoutCreationTimes() {
    Metrics.Counter admitted =
        metrics.counters("queries_total", "Queries.", "verdict").labels("admit");
    admitted.increment();
    admitted.increment();
    metrics.histogram("wait_seconds", "Waits.", Metrics.exponentialBuckets(1, 10, 2)).observe(5);

    assertThat(metrics.scrape())
        .contains(
            "# TYPE queries_total counter",
            "queries_total{verdict=\"admit\",} 2.0",
            "wait_seconds_bucket{le=\"1.0\",} 0.0",
            "wait_seconds_bucket{le=\"10.0\",} 1.0")
        .doesNotContain("_created");
  }

  @Test
  void readsCallbacksAtEachScrape() {
    AtomicLong value = new AtomicLong(1);
    metrics.gauge("depth", "Depth.", value::get);
    metrics.totals(
        "sent_total", "Sent.", List.of("node"), out -> out.add(value.doubleValue(), "a"));
    assertThat(metrics.scrape()).contains("depth 1.0");

    value.set(7);

    assertThat(metrics.scrape())
        .contains("depth 7.0", "# TYPE sent_total counter", "sent_total{node=\"a\",} 7.0");
  }

  @Test
  void foldsLabelValuesPastTheCapIntoOneSeries() {
    var tables = metrics.counters("queries_total", "Queries.", "table");
    for (int i = 0; i < Metrics.MAX_SERIES + 30; i++) {
      tables.labels("t" + i).increment();
    }
    tables.labels("t0").increment();

    assertThat(metrics.scrape().lines().filter(line -> !line.startsWith("#")))
        .hasSize(Metrics.MAX_SERIES + 1)
        .contains("queries_total{table=\"other\",} 30.0", "queries_total{table=\"t0\",} 2.0");
  }

  @Test
  void aNameIsTakenOnlyWithinOneRegistry() {
    metrics.gauge("depth", "Depth.", () -> 1);
    new Metrics().gauge("depth", "Depth.", () -> 2);

    assertThatIllegalArgumentException().isThrownBy(() -> metrics.gauge("depth", "D.", () -> 3));
  }
}
