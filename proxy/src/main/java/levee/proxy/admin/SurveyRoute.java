package levee.proxy.admin;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Function;
import levee.protocol.schema.Quantum;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.sql.Scan;
import levee.protocol.wire.Encoding;
import levee.proxy.cluster.Failures;
import levee.proxy.cluster.RiakException;
import levee.proxy.config.Values;
import levee.proxy.dispatch.Caller;
import levee.proxy.plan.Prediction;
import levee.proxy.size.Predictor;

/**
 * {@code POST /api/v1/survey}: counts a range of some series afresh, and reports as it goes. One
 * survey runs at a time. It stops when its caller leaves, and what it has counted is kept.
 */
public final class SurveyRoute {
  public static final String PATH = "/api/v1/survey";

  private static final int MAX_PARTS = 100;

  /** At 0.2 ms for an empty quantum, and with a survey's rests, over an hour for each series. */
  private static final long MAX_QUANTA = 10_000_000;

  private final Predictor predictor;
  private final Caller operator;
  private final Function<String, CompletableFuture<TableSchema>> schemas;
  private final Semaphore running = new Semaphore(1);
  private final ObjectMapper json = new ObjectMapper();

  public SurveyRoute(
      Predictor predictor,
      Function<String, CompletableFuture<TableSchema>> schemas,
      Caller operator) {
    this.operator = operator;
    this.predictor = predictor;
    this.schemas = schemas;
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
    TableSchema schema = await(schemas.apply(table), "cannot read table " + table);
    List<List<Value>> series =
        request
            .parameter("series")
            .map(text -> SurveyScans.series(schema, text))
            .orElseGet(() -> known(schema));
    String from = request.parameter("from").orElse("");
    String to = request.parameter("to").orElse("");
    if (SurveyScans.scan(schema, series.get(0), from, to).quanta() > MAX_QUANTA) {
      throw new AdminException(400, "the range spans over " + MAX_QUANTA + " quanta");
    }
    return AdminResponse.lines(
        out -> {
          if (!running.tryAcquire()) {
            throw new AdminException(409, "another survey is running");
          }
          try {
            run(series, one -> SurveyScans.scan(schema, one, from, to), intervalMs, out);
          } finally {
            running.release();
          }
        });
  }

  private List<List<Value>> known(TableSchema schema) {
    List<List<Value>> series =
        schema.seriesColumns().isEmpty() ? List.of(List.of()) : predictor.knownSeries(schema);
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
    for (int i = 0; i < series.size(); i++) {
      Scan scan = scans.apply(series.get(i));
      predictor.expire(scan);
      List<Scan> parts = parts(scan, intervalMs);
      long rowsInParts = 0;
      for (int part = 0; part < parts.size(); ) {
        double done = (i + (double) part / parts.size()) / series.size();
        out.accept(
            json.writeValueAsString(
                new SurveyProgress(done, i, series.size(), rows + rowsInParts)));
        Prediction counted = count(parts.get(part), intervalMs);
        if (counted.basis() == Prediction.Basis.COUNTED) {
          rowsInParts += counted.rows();
          part++;
        }
      }
      rows += predictor.guess(scan, Encoding.TTB).rows();
    }
    out.accept(json.writeValueAsString(new SurveyProgress(1, series.size(), series.size(), rows)));
  }

  private Prediction count(Scan part, long intervalMs) throws IOException {
    Prediction counted = await(predictor.survey(part, intervalMs, operator), "a count failed");
    Prediction.Failure failure = counted.failure();
    if (failure != null) {
      throw new AdminException(
          502,
          "a count failed: "
              + (failure.cause() instanceof RiakException
                  ? describe(failure.cause())
                  : failure.refusal().text()));
    }
    if (counted.basis() == Prediction.Basis.PLAUSIBLE) {
      throw new AdminException(422, "a partition may be too large to count safely");
    }
    return counted;
  }

  /** The steps of the progress bar. */
  private static List<Scan> parts(Scan scan, long intervalMs) {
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
      throw new AdminException(
          502, problem + ": " + describe(e.getCause() == null ? e : e.getCause()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Levee is stopping");
    }
  }

  /** An operator, unlike a client, may read Riak's own words. */
  private static String describe(Throwable failure) {
    return failure instanceof RiakException riak
        ? riak.error().message()
        : Failures.describe(failure);
  }
}
