package levee.proxy.admin;

import com.google.protobuf.ByteString;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.function.LongSupplier;
import levee.model.ledger.Priority;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.Scan;
import levee.protocol.sql.SqlWriter;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Request;
import levee.proxy.dispatch.Caller;
import levee.proxy.dispatch.PeakWatcher;
import levee.proxy.plan.Size;
import levee.proxy.query.ReadStatement;

/** Makes a calibration's queries out of ever longer starts of an operator's own. Blocks. */
final class CalibrationPlan {
  private static final double LOWEST_BYTES = 80e6;

  /** Each of the three kinds of query grows by half from one of its steps to the next. */
  private static final double STEP = Math.cbrt(1.5);

  private static final Duration COUNTING_TIME = Duration.ofMinutes(10);

  private record Kind(Scan scan, Encoding encoding) {}

  private final CalibrationRoute.Parts parts;
  private final LongSupplier clock;

  CalibrationPlan(CalibrationRoute.Parts parts, LongSupplier clock) {
    this.parts = parts;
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
    count(kinds.get(0), topBytes);
    var steps = new ArrayList<CalibrationQuery>();
    for (int i = 0; LOWEST_BYTES * Math.pow(STEP, i) <= topBytes; i++) {
      Kind kind = start(kinds.get(i % kinds.size()), (long) (LOWEST_BYTES * Math.pow(STEP, i)));
      Size size = size(kind);
      var step = new CalibrationQuery(kind.scan(), size.workload(), size.price());
      if (size.rows().basis() == Size.Basis.COUNTED
          && step.price().bytes() >= PeakWatcher.MEASURABLE_BYTES
          && step.price().bytes() <= topBytes
          && !steps.contains(step)) {
        steps.add(step);
      }
    }
    steps.sort(Comparator.comparingLong(step -> step.price().bytes()));
    return steps;
  }

  private Kind start(Kind whole, long bytes) {
    TimeRange range = parts.sizer().fittingRange(size(whole), bytes);
    return range == null ? whole : new Kind(whole.scan().over(range), whole.encoding());
  }

  private Size size(Kind kind) {
    return parts.sizer().size(kind.scan(), 0, kind.encoding());
  }

  /** Afresh, since these counts are all that bounds the calibration's queries. */
  private void count(Kind cheapest, long topBytes) throws InterruptedException {
    parts.sizer().expire(cheapest.scan());
    try {
      parts
          .executor()
          .count(
              cheapest.scan(),
              caller(),
              Long.MAX_VALUE,
              () -> size(cheapest).floor().bytes() <= topBytes)
          .get();
    } catch (ExecutionException e) {
      throw new AdminException(503, "cannot count the rows: " + SurveyRoute.describe(e));
    }
  }

  private Caller caller() {
    return parts
        .operator()
        .ranked(Priority.LOW, Calibration.SHARE)
        .until(clock.getAsLong() + COUNTING_TIME.toNanos());
  }

  private Scan read(ByteString sql) throws InterruptedException, ExecutionException {
    ReadStatement read =
        parts.queries().read(new Request.Query(Encoding.TTB, sql, null), caller()).get();
    if (read instanceof ReadStatement.Select select) {
      return select.scan();
    }
    if (!(read instanceof ReadStatement.Rejected rejected)) {
      throw new AdminException(400, "calibrate takes SELECT statements, each in quotes");
    }
    String text = rejected.refusal().text();
    throw switch (rejected.refusal().reason()) {
      case NO_TABLE -> new AdminException(404, text);
      case NO_SCHEMA, NO_NODE -> new AdminException(503, text);
      default -> new AdminException(400, "cannot read the statement: " + text);
    };
  }
}
