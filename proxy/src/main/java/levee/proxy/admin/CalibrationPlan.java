package levee.proxy.admin;

import com.google.protobuf.ByteString;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.function.LongSupplier;
import levee.model.ledger.Claim;
import levee.model.ledger.Priority;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.Scan;
import levee.protocol.sql.ScanReader;
import levee.protocol.sql.SqlException;
import levee.protocol.sql.SqlParser;
import levee.protocol.sql.SqlWriter;
import levee.protocol.sql.Statement;
import levee.protocol.wire.Encoding;
import levee.proxy.cluster.Catalog;
import levee.proxy.cluster.Failures;
import levee.proxy.dispatch.PeakWatcher;
import levee.proxy.plan.Prediction;
import levee.proxy.size.Asker;
import levee.proxy.size.Predictor;

/** Makes a calibration's queries out of ever longer starts of an operator's own. Blocks. */
final class CalibrationPlan {
  private static final double LOWEST_BYTES = 80e6;

  /** Each of the three kinds of query grows by half from one of its rungs to the next. */
  private static final double STEP = Math.cbrt(1.5);

  private static final Duration COUNTING_TIME = Duration.ofMinutes(10);

  private record Kind(Scan scan, Encoding encoding) {}

  private final Catalog catalog;
  private final Predictor predictor;
  private final LongSupplier clock;

  CalibrationPlan(Catalog catalog, Predictor predictor, LongSupplier clock) {
    this.catalog = catalog;
    this.predictor = predictor;
    this.clock = clock;
  }

  /** The statement in each encoding, and a count of its rows, in turn; the cheapest first. */
  List<CalibrationQuery> build(String sql, long topBytes)
      throws InterruptedException, ExecutionException {
    Scan scan = read(ByteString.copyFromUtf8(sql));
    if (scan.filtered() || scan.shape().buffered()) {
      throw new AdminException(
          400,
          "calibrate takes a SELECT of a series and a range: no other filter, LIMIT or ORDER BY");
    }
    List<Kind> kinds =
        List.of(
            new Kind(read(SqlWriter.count(scan, scan.range())), Encoding.TTB),
            new Kind(scan, Encoding.TTB),
            new Kind(scan, Encoding.PROTOBUF));
    predict(kinds.get(0), topBytes);
    var rungs = new ArrayList<CalibrationQuery>();
    for (int i = 0; LOWEST_BYTES * Math.pow(STEP, i) <= topBytes; i++) {
      Kind kind = start(kinds.get(i % kinds.size()), (long) (LOWEST_BYTES * Math.pow(STEP, i)));
      Prediction prediction = predict(kind, topBytes);
      var rung =
          new CalibrationQuery(
              scan.schema().name(),
              SqlWriter.select(kind.scan(), kind.scan().range()),
              prediction.workload(),
              prediction.price());
      if (prediction.basis() == Prediction.Basis.COUNTED
          && rung.price().bytes() >= PeakWatcher.MEASURABLE_BYTES
          && rung.price().bytes() <= topBytes
          && !rungs.contains(rung)) {
        rungs.add(rung);
      }
    }
    rungs.sort(Comparator.comparingLong(rung -> rung.price().bytes()));
    return rungs;
  }

  private Kind start(Kind whole, long bytes) {
    TimeRange range = predictor.fitting(whole.scan(), whole.encoding(), bytes);
    return range == null ? whole : new Kind(whole.scan().over(range), whole.encoding());
  }

  private Prediction predict(Kind kind, long ceilingBytes)
      throws InterruptedException, ExecutionException {
    long deadlineNanos = clock.getAsLong() + COUNTING_TIME.toNanos();
    var asker =
        new Asker(
            this, Priority.LOW, Calibration.SHARE, deadlineNanos, ceilingBytes, Long.MAX_VALUE);
    Prediction prediction = predictor.predictClosely(kind.scan(), kind.encoding(), asker).get();
    if (prediction.failure() != null) {
      throw new AdminException(
          503, "cannot count the rows: " + Failures.describe(prediction.failure()));
    }
    return prediction;
  }

  private Scan read(ByteString sql) throws InterruptedException {
    try {
      if (!(SqlParser.parse(sql) instanceof Statement.Select select)) {
        throw new AdminException(400, "calibrate takes SELECT statements, each in quotes");
      }
      TableSchema schema = catalog.schema(select.table()).get();
      ZoneOffset zone =
          select.usesDefaultZone()
              ? catalog.defaultZone(schema, Claim.ANY_NODE).get()
              : ZoneOffset.UTC;
      return ScanReader.read(select, schema, zone, null);
    } catch (SqlException e) {
      throw new AdminException(400, "cannot read the statement: " + e.getMessage());
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      throw Catalog.isMissingTable(cause)
          ? new AdminException(404, "there is no active table of that name")
          : new AdminException(503, "cannot learn the schema: " + Failures.describe(cause));
    }
  }
}
