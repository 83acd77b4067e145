package levee.testbed.slicing;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import levee.model.ledger.Admission;
import levee.model.ledger.Priority;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.sql.Scan;
import levee.protocol.sql.ScanReader;
import levee.protocol.sql.SqlException;
import levee.protocol.sql.SqlParser;
import levee.protocol.sql.Statement;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Request;
import levee.proxy.cluster.Failures;
import levee.proxy.cluster.NodeConnections;
import levee.proxy.dispatch.Caller;
import levee.proxy.dispatch.PricedQuery;
import levee.proxy.execute.Execution;
import levee.proxy.execute.QueryRequest;
import levee.proxy.execute.ResultSink;
import levee.proxy.execute.Spool;
import levee.proxy.plan.Plan;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;
import levee.proxy.plan.RefusedException;
import levee.proxy.plan.Size;
import levee.testbed.bench.LoneExecutor;
import levee.testbed.client.FrameSocket;
import levee.testbed.client.Reply;

/** The executor before one node, given its plans, so that a test can slice a query of any size. */
final class Rig implements AutoCloseable {
  final Admission admission;
  final Spool spool;

  private final AtomicLong skippedNanos = new AtomicLong();
  private final LoneExecutor lone;
  private final NodeConnections connections;

  /** One query, and a client that gathers its reply. */
  final class Query implements ResultSink {
    final CompletableFuture<Boolean> left = new CompletableFuture<>();
    final CompletableFuture<Execution.Answer> answer = new CompletableFuture<>();
    final ByteBuf received = Unpooled.buffer();
    private volatile boolean reading = true;
    private volatile boolean open = true;
    private Runnable listener = () -> {};

    Query notReading() {
      reading = false;
      return this;
    }

    Query read() {
      reading = true;
      connections.loop().execute(() -> listener.run());
      return this;
    }

    void hangUp() {
      open = false;
      connections.loop().execute(() -> listener.run());
    }

    /** Counts the rows first, so that every slice is of {@code slicing.slice_size}. */
    Query slice(Scan scan, Encoding encoding) {
      count(scan).join();
      return start(
          ByteString.EMPTY,
          scan,
          encoding,
          size -> new Plan.Sliced(size, Refusal.of(RefusalReason.TOO_LARGE, "")));
    }

    Query transcode(String sql, Scan scan) {
      return start(ByteString.copyFromUtf8(sql), scan, Encoding.PROTOBUF, Plan.Whole::new);
    }

    private Query start(ByteString sql, Scan scan, Encoding encoding, Function<Size, Plan> plan) {
      Size size = lone.parts.sizer().size(scan, sql.size(), Encoding.TTB);
      var unused =
          CompletableFuture.supplyAsync(
                  () -> prepare(sql, scan, encoding, left), connections.loop())
              .thenComposeAsync(
                  execution -> execution.run(plan.apply(size), this), connections.loop())
              .whenComplete(
                  (done, failure) -> {
                    if (failure == null) {
                      answer.complete(done);
                    } else {
                      answer.completeExceptionally(Failures.unwrap(failure));
                    }
                  });
      return this;
    }

    /** The reply as a door would render it. */
    Reply reply() throws Exception {
      try {
        answer.get(60, SECONDS);
        return new Reply(received);
      } catch (ExecutionException e) {
        if (!(e.getCause() instanceof RefusedException refused)) {
          throw e;
        }
        assertThat(received.readableBytes()).as("bytes before a refusal").isZero();
        return new Reply(
            refused.refusal().toError("id").toFrame(FrameSocket.HEAP, Encoding.PROTOBUF));
      }
    }

    @Override
    public void write(ByteBuf bytes) {
      received.writeBytes(bytes);
      bytes.release();
    }

    @Override
    public void flush() {}

    @Override
    public boolean isWritable() {
      return reading;
    }

    @Override
    public boolean isOpen() {
      return open;
    }

    @Override
    public void onChange(Runnable listener) {
      this.listener = listener;
    }
  }

  /** Counts go to {@code node}, and slices to {@code slicesTo}. */
  Rig(InetSocketAddress node, InetSocketAddress slicesTo, Map<String, String> settings)
      throws IOException {
    lone = new LoneExecutor(settings, node, this::nanos);
    admission = lone.admission;
    spool = lone.spool;
    connections = lone.connectionsTo(slicesTo);
  }

  private long nanos() {
    return System.nanoTime() + skippedNanos.get();
  }

  void skip(Duration time) {
    skippedNanos.addAndGet(time.toNanos());
  }

  static Scan scan(RiakVersion version, String createTable, String sql) throws SqlException {
    TableSchema schema =
        ((Statement.CreateTable) SqlParser.parse(version, ByteString.copyFromUtf8(createTable)))
            .schema();
    Statement.Select select =
        (Statement.Select) SqlParser.parse(version, ByteString.copyFromUtf8(sql));
    return ScanReader.read(select, schema, ZoneOffset.UTC, null);
  }

  /** As a survey does. */
  CompletableFuture<Void> count(Scan scan) {
    Caller surveyor =
        Caller.service(lone.parts.account(), InetAddress.getLoopbackAddress())
            .ranked(Priority.BACKGROUND, 1);
    return lone.executor.count(scan, surveyor, Long.MAX_VALUE, () -> true);
  }

  Query query() {
    return new Query();
  }

  Reply sliced(Scan scan, Encoding encoding) throws Exception {
    return query().slice(scan, encoding).reply();
  }

  /** The plan for a TTB query, if Levee were left to make it. */
  Plan plan(Scan scan) throws Exception {
    return prepare(ByteString.EMPTY, scan, Encoding.TTB, new CompletableFuture<>())
        .assessment()
        .preview();
  }

  private Execution prepare(
      ByteString sql, Scan scan, Encoding encoding, CompletableFuture<?> left) {
    var request =
        new QueryRequest(
            new Request.Query(encoding, sql, null), PricedQuery.frameOf(encoding, sql));
    var caller = new Caller(InetAddress.getLoopbackAddress(), null, connections, 0, left);
    return lone.executor.prepare(
        request, scan, caller.until(nanos() + SECONDS.toNanos(30)), lone.settings.queries());
  }

  long metric(String name) {
    return lone.metrics
        .scrape()
        .lines()
        .filter(line -> line.startsWith(name + " "))
        .mapToLong(line -> (long) Double.parseDouble(line.substring(name.length())))
        .findFirst()
        .orElseThrow();
  }

  @Override
  public void close() {
    lone.close();
  }
}
