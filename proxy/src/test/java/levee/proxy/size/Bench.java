package levee.proxy.size;

import com.google.protobuf.ByteString;
import java.net.InetAddress;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import levee.model.cost.CostModel;
import levee.model.cost.Price;
import levee.model.ledger.Admission;
import levee.model.ledger.AdmissionLimits;
import levee.model.ledger.Claim;
import levee.model.ledger.Ending;
import levee.model.ledger.Grant;
import levee.model.ledger.Headroom;
import levee.model.ledger.Priority;
import levee.protocol.result.Result;
import levee.protocol.schema.TableSchema;
import levee.protocol.sql.Scan;
import levee.protocol.sql.ScanReader;
import levee.protocol.sql.SqlException;
import levee.protocol.sql.SqlParser;
import levee.protocol.sql.Statement;
import levee.protocol.wire.Encoding;
import levee.proxy.config.TestSettings;
import levee.proxy.dispatch.Caller;
import levee.proxy.dispatch.PricedQuery;
import levee.proxy.plan.Prediction;

/** A predictor and real admission before a {@link FakeNode}, in simulated time. */
public final class Bench {
  public static final long DAY = 86_400_000;
  public static final long YEAR = 365 * DAY;
  public static final long NOW = Instant.parse("2025-06-01T00:00:00Z").toEpochMilli();

  public final FakeNode node;
  public final Predictor predictor;
  public final Admission admission;
  public final InstantSource wall = () -> Instant.ofEpochMilli(nowMs());

  /** Queries that truly cost more than was reserved for them. */
  int underpriced;

  /** The highest true price of any query. */
  long dearestBytes;

  private final SimulatedThread thread = new SimulatedThread();
  private final Deque<Runnable> sent = new ArrayDeque<>();

  /** Fitting takes a while, and the model is immutable. */
  private static final CostModel MODEL = CostModel.prior();

  public Bench(String ddl, long headroomBytes) {
    this(ddl, headroomBytes, Map.of());
  }

  Bench(String ddl, long headroomBytes, Map<String, String> settings) {
    node = new FakeNode(schema(ddl));

    admission = new Admission(1, AdmissionLimits.defaults(), thread::nanos);
    admission.onHeadroom(0, new Headroom.Fixed(headroomBytes));
    predictor =
        new Predictor(
            TestSettings.with("rows", settings).rows(),
            () -> MODEL,
            admission,
            this::run,
            thread,
            thread::nanos,
            wall);
  }

  /** A table of eight columns, as the rivers have. */
  public static String readings(int quantumDays) {
    return "CREATE TABLE t (station VARCHAR NOT NULL, time TIMESTAMP NOT NULL, level DOUBLE,"
        + " b DOUBLE, c DOUBLE, d DOUBLE, ok BOOLEAN, note VARCHAR,"
        + (" PRIMARY KEY ((station, QUANTUM(time, " + quantumDays + ", 'd')), station, time))");
  }

  public static TableSchema schema(String ddl) {
    return ((Statement.CreateTable) parse(ByteString.copyFromUtf8(ddl))).schema();
  }

  private static Statement parse(ByteString sql) {
    try {
      return SqlParser.parse(sql);
    } catch (SqlException e) {
      throw new AssertionError(sql.toStringUtf8(), e);
    }
  }

  public Scan scan(String sql) {
    try {
      Statement.Select select = (Statement.Select) parse(ByteString.copyFromUtf8(sql));
      return ScanReader.read(select, node.schema, ZoneOffset.UTC, null);
    } catch (SqlException e) {
      throw new AssertionError(sql, e);
    }
  }

  public Scan scan(long fromMs, long endMs) {
    return scan("*", fromMs, endMs, "");
  }

  Scan scan(String columns, long fromMs, long endMs, String rest) {
    String range = " AND time >= " + fromMs + " AND time < " + endMs + " ";
    return scan("SELECT " + columns + " FROM t WHERE station = 's'" + range + rest);
  }

  /** It has no connections, since its counts go to the fake node. */
  public Caller caller() {
    return new Caller(
            InetAddress.getLoopbackAddress(), null, null, Claim.ANY_NODE, new CompletableFuture<>())
        .ranked(Priority.NORMAL, 0.9)
        .until(thread.nanos() + Duration.ofSeconds(2).toNanos());
  }

  SizeRequest request() {
    return new SizeRequest(caller(), ceilingBytes(), Long.MAX_VALUE);
  }

  long ceilingBytes() {
    return admission.ceilingBytes(0.9);
  }

  public Prediction predict(Scan scan) {
    return await(predictor.predict(scan, Encoding.TTB, request()));
  }

  /** Asks again for as long as it is told to. */
  Prediction insist(Scan scan) {
    Prediction prediction = predict(scan);
    for (int i = 0; i < 100 && prediction.basis() == Prediction.Basis.COUNTING; i++) {
      prediction = predict(scan);
    }
    return prediction;
  }

  <T> T await(CompletableFuture<T> future) {
    runUntil(future::isDone);
    return future.join();
  }

  /** Works for another thread. Time stands still while there is nothing to do. */
  public void serveUntil(CompletableFuture<?> done) {
    while (!done.isDone()) {
      runUntil(() -> sent.isEmpty() && !thread.hasWork());
      LockSupport.parkNanos(100_000);
    }
  }

  private void runUntil(BooleanSupplier done) {
    for (thread.runDue(); !done.getAsBoolean(); thread.runDue()) {
      if (sent.isEmpty()) {
        advance(Duration.ofMillis(5).toNanos());
      } else {
        sent.remove().run();
      }
    }
  }

  /** Lets time pass, and counting go on. */
  void runFor(Duration time) {
    long endNanos = thread.nanos() + time.toNanos();
    runUntil(() -> thread.nanos() >= endNanos);
  }

  void skip(Duration time) {
    advance(time.toNanos());
  }

  long nowMs() {
    return NOW + thread.nanos() / 1_000_000;
  }

  private void advance(long moreNanos) {

    thread.advance(moreNanos);
    admission.tick();
  }

  private CompletableFuture<Result> run(
      ByteString sql,
      Scan counted,
      Price price,
      Caller caller,
      Function<Result, Price> actualPrice) {
    Claim claim =
        new Claim(
            price,
            caller.address(),
            caller.priority(),
            caller.threshold(),
            Claim.ANY_NODE,
            caller.deadlineNanos(),
            PricedQuery.footprintOf(counted, true));
    return admission
        .request(claim)
        .thenCompose(
            grant -> {
              if (!(grant instanceof Grant.Granted granted)) {
                return CompletableFuture.failedFuture(
                    new CountDeniedException((Grant.Denied) grant));
              }
              CompletableFuture<Result> reply = new CompletableFuture<>();
              sent.add(
                  () -> {
                    FakeNode.Answer answer = node.answer(scan(sql.toStringUtf8()));
                    advance(answer.nanos());
                    if (answer.failure() != null) {
                      granted.reservation().release(Ending.REPLIED);
                      reply.completeExceptionally(answer.failure());
                      return;
                    }
                    Price actual = actualPrice.apply(answer.result());
                    dearestBytes = Math.max(dearestBytes, actual.bytes());
                    underpriced += actual.bytes() > claim.price().bytes() ? 1 : 0;
                    granted.reservation().settle(actual);
                    reply.complete(answer.result());
                  });
              return reply;
            });
  }
}
