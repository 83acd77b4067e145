package levee.proxy.admin;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import levee.model.ledger.Claim;
import levee.model.ledger.Priority;
import levee.protocol.schema.Quantum;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.sql.Scan;
import levee.protocol.wire.Encoding;
import levee.proxy.cluster.Catalog;
import levee.proxy.cluster.Failures;
import levee.proxy.cluster.RiakException;
import levee.proxy.config.Values;
import levee.proxy.dispatch.Caller;
import levee.proxy.execute.QueryExecutor;
import levee.proxy.plan.RefusedException;
import levee.proxy.size.IndexedTables;
import levee.proxy.size.QuerySizer;

/**
 * {@code POST /api/v1/survey}: counts a range of some series afresh, and reports as it goes. One
 * survey runs at a time. It stops when its caller leaves, and what it has counted is kept.
 */
public final class SurveyRoute {
  public static final String PATH = "/api/v1/survey";

  private static final int MAX_PARTS = 100;

  /** At 0.2 ms for an empty quantum, and with a survey's rests, over an hour for each series. */
  private static final long MAX_QUANTA = 10_000_000;

  /** A survey leaves half of the headroom to whoever comes while one of its slices runs. */
  private static final double THRESHOLD = 0.5;

  /**
   * While it waits for room, its progress is repeated this often, which shows if its caller has
   * left.
   */
  private static final Duration REPORT_EVERY = Duration.ofSeconds(5);

  private static final int MAX_EMPTY_NAMED = 100;

  /** The parts of the server that a survey uses. */
  public record Parts(
      Catalog catalog,
      IndexedTables tables,
      QuerySizer sizer,
      QueryExecutor executor,
      Caller operator,
      Supplier<RiakVersion> version) {}

  private final Parts parts;
  private final Semaphore running = new Semaphore(1);

  public SurveyRoute(Parts parts) {
    this.parts = parts;
  }

  public void addTo(AdminServer admin) {
    admin.route("POST", PATH, this::handle);
  }

  private AdminResponse handle(AdminRequest request) throws IOException {
    String table =
        request.parameter("table").orElseThrow(() -> new AdminException(400, "name a table"));
    long intervalMs =
        request
            .parameter("interval", Values::duration)
            .map(Duration::toMillis)
            .orElse(Long.MAX_VALUE);
    if (intervalMs < 1000) {
      throw new AdminException(400, "the interval must be at least 1s");
    }
    TableSchema schema = schema(table);
    List<List<Value>> series =
        request
            .parameter("series")
            .map(text -> SurveyScans.series(schema, text))
            .orElseGet(() -> known(schema));
    String from = request.parameter("from").orElse("");
    String to = request.parameter("to").orElse("");
    if (SurveyScans.scan(parts.version().get(), schema, series.get(0), from, to).quanta()
        > MAX_QUANTA) {
      throw new AdminException(400, "the range spans over " + MAX_QUANTA + " quanta");
    }
    return AdminResponse.lines(
        out -> {
          if (!running.tryAcquire()) {
            throw new AdminException(409, "another survey is running");
          }
          try {
            run(
                series,
                one -> SurveyScans.scan(parts.version().get(), schema, one, from, to),
                intervalMs,
                out);
          } finally {
            running.release();
          }
        });
  }

  private TableSchema schema(String table) throws IOException {
    CompletableFuture<TableSchema> asked = parts.catalog().schema(table);
    String problem = "cannot read table " + table;
    if (await(asked.handle((schema, e) -> e != null && Catalog.isMissingTable(e)), problem)) {
      throw new AdminException(404, "there is no active table named " + table);
    }
    return await(asked, problem);
  }

  private List<List<Value>> known(TableSchema schema) {
    List<List<Value>> series =
        schema.seriesColumns().isEmpty() ? List.of(List.of()) : parts.tables().knownSeries(schema);
    if (series.isEmpty()) {
      throw new AdminException(
          400, "no series of this table has been queried or written yet: name some with --series");
    }
    return series;
  }

  private void run(
      List<List<Value>> series,
      Function<List<Value>, Scan> scans,
      long intervalMs,
      Consumer<String> out)
      throws IOException {
    long rows = 0;
    List<String> empty = new ArrayList<>();
    for (int i = 0; i < series.size(); i++) {
      Scan scan = scans.apply(series.get(i));
      parts.sizer().expire(scan);
      List<Scan> steps = steps(scan, intervalMs);
      long rowsBefore = rows;
      for (int step = 0; step < steps.size(); step++) {
        double done = (i + (double) step / steps.size()) / series.size();
        String progress =
            Json.MAPPER.writeValueAsString(
                new SurveyProgress(done, i, series.size(), rows, List.of()));
        rows += count(steps.get(step), intervalMs, () -> out.accept(progress));
      }
      if (rows == rowsBefore && empty.size() < MAX_EMPTY_NAMED) {
        empty.add(SurveyScans.written(series.get(i)));
      }
    }
    out.accept(
        Json.MAPPER.writeValueAsString(
            new SurveyProgress(1, series.size(), series.size(), rows, empty)));
  }

  private long count(Scan step, long intervalMs, Runnable report) throws IOException {
    CompletableFuture<Boolean> left = new CompletableFuture<>();
    Caller operator = parts.operator();
    Caller caller =
        new Caller(operator.address(), null, operator.connections(), Claim.ANY_NODE, left)
            .ranked(Priority.BACKGROUND, THRESHOLD);
    CompletableFuture<Void> counted = parts.executor().count(step, caller, intervalMs, () -> true);
    try {
      do {
        report.run();
      } while (!await(
          counted
              .thenApply(done -> true)
              .completeOnTimeout(false, REPORT_EVERY.toNanos(), NANOSECONDS),
          "a count failed"));
    } finally {
      left.complete(true);
    }
    return parts.sizer().size(step, 0, Encoding.TTB).rows().estimate();
  }

  /** The steps of the progress bar. */
  private static List<Scan> steps(Scan scan, long intervalMs) {
    TimeRange range = scan.range();
    Quantum quantum = scan.schema().quantum();
    if (range == null || quantum == null || range.toMs() < 0) {
      return List.of(scan);
    }
    long fromMs = Math.max(0, range.fromMs());
    long unitMs = intervalMs == Long.MAX_VALUE ? quantum.widthMs() : intervalMs;
    long partMs = unitMs * (1 + (range.toMs() - fromMs) / MAX_PARTS / unitMs);
    List<Scan> parts = new ArrayList<>();
    for (; range.toMs() - fromMs >= partMs; fromMs += partMs) {
      parts.add(scan.over(new TimeRange(fromMs, fromMs + partMs - 1)));
    }
    parts.add(scan.over(new TimeRange(fromMs, range.toMs())));
    return parts;
  }

  private static <T> T await(CompletableFuture<T> future, String problem) throws IOException {
    try {
      return future.get();
    } catch (ExecutionException e) {
      throw new AdminException(502, problem + ": " + describe(e));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Levee is stopping");
    }
  }

  /** An operator, unlike a client, may read Riak's own words. */
  static String describe(ExecutionException e) {
    Throwable failure = Objects.requireNonNullElse(e.getCause(), e);
    if (failure instanceof RefusedException refused) {
      return refused.refusal().text();
    }
    return failure instanceof RiakException riak
        ? riak.error().message()
        : Failures.describe(failure);
  }
}
