package levee.proxy.size;

import io.netty.buffer.ByteBuf;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import levee.model.cost.CostModel;
import levee.model.cost.Price;
import levee.model.density.DensityIndex;
import levee.model.ledger.Admission;
import levee.model.ledger.Priority;
import levee.protocol.schema.Quantum;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.sql.Scan;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MalformedFrameException;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.ReplySummary;
import levee.protocol.wire.Writes;
import levee.proxy.dispatch.Caller;
import levee.proxy.metrics.Metrics;
import levee.proxy.plan.Prediction;
import levee.proxy.size.Estimator.Question;
import org.jspecify.annotations.Nullable;

/** Predicts the rows and the price of scans. Safe for any thread, and never blocks. */
public final class Predictor {
  private static final Duration SURVEY_TURN = Duration.ofSeconds(30);

  /** A survey leaves half of the headroom to whoever comes while one of its counts runs. */
  private static final double SURVEY_THRESHOLD = 0.5;

  private final RowSettings settings;
  private final DensityIndex index;
  private final IndexedTables tables;
  private final Scoutings scoutings;
  private final Estimator estimator;
  private final CountSender sender;
  private final CountJobs jobs;
  private final RowIndexUpdater updater;

  /**
   * Starts knowing nothing.
   *
   * @param thread a single thread, on which all counting is done
   * @param nanos the clock of {@code admission} and of deadlines
   */
  public Predictor(
      RowSettings settings,
      Supplier<CostModel> model,
      Admission admission,
      CountQueries queries,
      ScheduledExecutorService thread,
      LongSupplier nanos,
      InstantSource wall) {
    this.settings = settings;
    index = new DensityIndex(settings.limits());
    tables = new IndexedTables(index);
    scoutings = new Scoutings(nanos);
    estimator = new Estimator(model, admission, scoutings);
    sender = new CountSender(estimator, admission, queries, thread, nanos, wall);
    jobs = new CountJobs(thread, sender);
    updater = new RowIndexUpdater(tables, wall);
  }

  /**
   * Predicts a scan, counting first if the verdict needs it. The future never fails. It is already
   * complete unless there is counting, and then completes on the counting thread by the deadline.
   *
   * @param encoding the one in which the node will be asked
   */
  public CompletableFuture<Prediction> predict(Scan scan, Encoding encoding, SizeRequest request) {
    return ask(new Question(tables.subject(scan), encoding, request, false));
  }

  /** As {@link #predict}, but also counts where only the figures would gain. */
  public CompletableFuture<Prediction> predictClosely(
      Scan scan, Encoding encoding, SizeRequest request) {
    return ask(new Question(tables.subject(scan), encoding, request, true));
  }

  private CompletableFuture<Prediction> ask(Question question) {
    Prediction known = estimator.atOnce(question, sender.nowMs());
    boolean rough =
        known != null
            && question.closely()
            && known.basis() == Prediction.Basis.AT_LEAST
            && !scoutings.contains(question.whole().matched());
    if (known != null && !rough) {
      return CompletableFuture.completedFuture(known);
    }
    return startCounting(question, Long.MAX_VALUE);
  }

  private CompletableFuture<Prediction> startCounting(Question question, long maxWidthMs) {
    IndexedScan subject = question.whole().matched();
    Counter counter = counter(subject, question.request(), maxWidthMs);
    CountJob job = new CountJob(question, subject, counter, estimator, sender);
    jobs.submit(job);
    return job.answer;
  }

  private Counter counter(IndexedScan subject, SizeRequest request, long maxWidthMs) {
    Quantum quantum = subject.scan().schema().quantum();
    return quantum == null
        ? new PartitionCounter(sender, subject, request, settings.scanRowsPerSecond())
        : new RangeCounter(sender, subject, request, quantum.column(), maxWidthMs, scoutings);
  }

  /**
   * Counts what is unknown or stale in a scan's range, paced and behind all clients' queries.
   *
   * @param maxWidthMs the longest window of one count
   * @return {@link Prediction.Basis#COUNTING} if it is not done within half a minute
   */
  public CompletableFuture<Prediction> survey(Scan scan, long maxWidthMs, Caller operator) {
    Caller caller =
        operator
            .ranked(Priority.BACKGROUND, SURVEY_THRESHOLD)
            .until(sender.nanos() + SURVEY_TURN.toNanos());
    SizeRequest request = new SizeRequest(caller, Long.MAX_VALUE, Long.MAX_VALUE);
    return startCounting(
        new Question(tables.subject(scan), Encoding.TTB, request, true), maxWidthMs);
  }

  /** Makes the counts of a scan's range stale. */
  public void expire(Scan scan) {
    IndexedScan subject = tables.subject(scan);
    subject.series().expire(subject.window(), sender.nowMs());
  }

  /** The series of a table that have been queried or written to, and not evicted. */
  public List<List<Value>> knownSeries(TableSchema schema) {
    return tables.knownSeries(schema);
  }

  /** Predicts from what is known now, and starts no count. */
  public Prediction guess(Scan scan, Encoding encoding) {
    return estimator.guess(bestKnown(scan), encoding, sender.nowMs());
  }

  /** The price of the same work when the node is asked in another encoding. */
  public Price reprice(Prediction prediction, Encoding encoding) {
    return estimator.price(Workloads.encoded(prediction.workload(), encoding));
  }

  /** A start of the scan's range that should cost at most {@code bytes}; null if there is none. */
  public @Nullable TimeRange fitting(Scan scan, Encoding encoding, long bytes) {
    TimeRange window =
        scan.range() == null
            ? null
            : estimator.fitting(bestKnown(scan), encoding, bytes, sender.nowMs());
    return window == null ? null : window;
  }

  private IndexedScan bestKnown(Scan scan) {
    IndexedScan whole = tables.subject(scan);
    IndexedScan matched = whole.matchedIfKnown();
    long nowMs = sender.nowMs();
    return matched != null
            && matched.estimateTrustingStale(nowMs).rows()
                < whole.estimateTrustingStale(nowMs).rows()
        ? matched
        : whole;
  }

  /**
   * Learns from a reply.
   *
   * @param encoding the one in which the node answered
   * @return what the query turns out to have cost, to settle its reservation at
   */
  public Price observe(Scan scan, Prediction prediction, Encoding encoding, ReplySummary reply) {
    if (reply.error() != null) {
      return reprice(prediction, encoding);
    }
    IndexedScan whole = tables.subject(scan);
    updater.onReply(whole, prediction, encoding, reply);
    if (!RowIndexUpdater.isComplete(scan.shape(), reply.rows())) {
      return reprice(prediction, encoding);
    }
    long perQuantum = prediction.workload().rowsPerQuantum();
    boolean underestimated = reply.rows() > prediction.workload().rowsMatched();
    return estimator.price(
        Workloads.of(whole, reply.rows(), underestimated ? reply.rows() : perQuantum, encoding));
  }

  /**
   * Learns from a put or a delete on its way to a node.
   *
   * @param schemas gives a table's schema if it is at hand
   */
  public void onWrite(ByteBuf frame, Function<String, @Nullable TableSchema> schemas) {
    try {
      Writes writes = Writes.read(frame);
      TableSchema schema = schemas.apply(writes.table());
      if (schema != null && Frames.code(frame) == MessageCode.TS_DELETE) {
        updater.onDelete(schema, writes);
      } else if (schema != null) {
        updater.onPut(schema, writes);
      }
    } catch (MalformedFrameException expected) {
      // Riak will refuse it, and store none of its rows.
    }
  }

  /** Learns from an INSERT's rows, whose cells are in the table's order. */
  public void onInsert(TableSchema schema, List<List<Value>> rows) {
    updater.onInsert(schema, rows);
  }

  /** Learns from the local key of a DELETE. */
  public void onDelete(TableSchema schema, List<Value> key) {
    updater.onDelete(schema, key);
  }

  /** What has been learned, for saving and loading. */
  public DensityIndex index() {
    return index;
  }

  public void register(Metrics metrics) {
    metrics.gauge(
        "levee_index_series", "Series in the row index.", () -> (double) index.seriesCount());
    metrics.gauge(
        "levee_index_bytes", "Heap that the row index takes.", () -> (double) index.heapBytes());
    metrics.gauge("levee_counts_waiting", "Ranges being counted.", jobs::size);
    metrics.totals(
        "levee_count_queries_total",
        "Counts and samples that nodes have answered.",
        List.of(),
        out -> out.add((double) sender.queriesRun()));
  }
}
