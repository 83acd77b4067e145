package levee.proxy.door.pb;

import levee.protocol.wire.Request;
import levee.proxy.cluster.NodeException;
import levee.proxy.metrics.Metrics;

/** What passes through the relay, and how long it takes. */
final class DoorMetrics {
  private static final double[] SECONDS = {0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2, 5, 15, 60};

  private final Metrics.Counter queries;
  private final Metrics.Counter writes;
  private final Metrics.Counter others;
  private final Metrics.Counter unsentRetries;
  private final Metrics.Counter resends;
  private final Metrics.Histogram waits;
  private final Metrics.Histogram latencies;

  DoorMetrics(Metrics metrics) {
    var requests = metrics.counters("levee_requests_total", "Requests read from clients.", "kind");
    queries = requests.labels("sql");
    writes = requests.labels("ts_write");
    others = requests.labels("other");
    var retries =
        metrics.counters(
            "levee_retries_total",
            "Requests tried again, by what became of the first try.",
            "cause");
    unsentRetries = retries.labels("unsent");
    resends = retries.labels("connection_lost");
    waits =
        metrics.histogram(
            "levee_query_wait_seconds",
            "Time that admitted SELECTs were counted and queued.",
            SECONDS);
    latencies =
        metrics.histogram(
            "levee_query_seconds",
            "Time from an admitted SELECT to the end of its reply.",
            SECONDS);
  }

  void onRequest(Request request) {
    if (request instanceof Request.Query) {
      queries.increment();
    } else if (request instanceof Request.Put || request instanceof Request.Delete) {
      writes.increment();
    } else {
      others.increment();
    }
  }

  void onRetry(NodeException.Kind cause) {
    (cause == NodeException.Kind.UNSENT ? unsentRetries : resends).increment();
  }

  void onAdmitted(long waitedNanos) {
    waits.observe((double) waitedNanos / 1e9);
  }

  void onAnswered(long nanos) {
    latencies.observe((double) nanos / 1e9);
  }
}
