package levee.proxy.execute;

import java.util.concurrent.Semaphore;
import java.util.function.LongSupplier;
import levee.model.ledger.Admission;
import levee.protocol.sql.Scan;
import levee.proxy.dispatch.Caller;
import levee.proxy.dispatch.Dispatcher;
import levee.proxy.dispatch.Quarantine;
import levee.proxy.metrics.Metrics;
import levee.proxy.plan.QuerySettings;
import levee.proxy.plan.SliceSettings;
import levee.proxy.size.Predictor;
import levee.proxy.size.QuerySizer;
import levee.proxy.size.ReplyFeedback;

/** What all executions share. Thread-safe. */
public final class QueryExecutor {
  final QuerySizer sizer;
  final Predictor predictor;
  final ReplyFeedback feedback;
  final Admission admission;
  final Dispatcher dispatcher;
  final Forwarder forwarder;
  final Spool spool;
  final SliceSettings slicing;
  final LongSupplier clock;
  final Semaphore slicedPlaces;
  final Metrics.Counter slicesSent;

  /** The parts of the server that running a SELECT draws on. */
  public record Parts(
      Predictor predictor,
      Admission admission,
      Quarantine quarantine,
      Dispatcher dispatcher,
      Forwarder forwarder,
      Spool spool) {}

  public QueryExecutor(Parts parts, SliceSettings slicing, Metrics metrics, LongSupplier clock) {
    this.predictor = parts.predictor();
    this.admission = parts.admission();
    this.dispatcher = parts.dispatcher();
    this.forwarder = parts.forwarder();
    this.spool = parts.spool();
    this.slicing = slicing;
    this.clock = clock;
    sizer = new QuerySizer(predictor, admission, parts.quarantine());
    feedback = new ReplyFeedback(predictor, metrics);
    slicedPlaces = new Semaphore(slicing.maxQueries());
    slicesSent = metrics.counter("levee_slices_total", "Slices sent to nodes.");
    metrics.gauge(
        "levee_sliced_queries",
        "Sliced queries under way.",
        () -> slicing.maxQueries() - slicedPlaces.availablePermits());
    metrics.gauge(
        "levee_spool_bytes", "Disk that spooled replies take.", () -> (double) spool.usedBytes());
  }

  /** Applies the rules for this table and caller. Nothing is sent yet. */
  public Execution prepare(QueryRequest request, Scan scan, Caller caller, QuerySettings settings) {
    return new Execution(this, request, scan, caller, settings);
  }
}
