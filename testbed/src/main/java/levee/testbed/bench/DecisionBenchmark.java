package levee.testbed.bench;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.sql.Scan;
import levee.protocol.sql.ScanReader;
import levee.protocol.sql.SqlException;
import levee.protocol.sql.SqlParser;
import levee.protocol.sql.Statement;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.ReplySummary;
import levee.protocol.wire.Request;
import levee.protocol.wire.RequestReader;
import levee.proxy.dispatch.Caller;
import levee.proxy.execute.Execution;
import levee.proxy.execute.QueryRequest;
import levee.proxy.plan.Plan;
import levee.proxy.plan.Size;
import levee.testbed.process.Addresses;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * From a query's frame to its plan, checked against the ledger. Each series is asked for once, in
 * random order, before any is asked for again, so the index is seldom in the processor's cache.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@SuppressWarnings("NullAway.Init") // Set by JMH and by the setup.
public class DecisionBenchmark {
  private static final int SPANS = 10;
  private static final int SPAN_ROWS = 100;

  @Param("100000")
  public int series;

  /** Of each query's range. */
  @Param("90")
  public int rows;

  /** Whether the bounds are dates, and not numbers. */
  @Param("false")
  public boolean dated;

  private final RequestReader reader = new RequestReader();
  private LoneExecutor lone;
  private TableSchema schema;
  private Caller caller;
  private ByteBuf frames;
  private int frameBytes;
  private int next;

  /** For JMH. */
  public DecisionBenchmark() {}

  /** Counts every series, and makes a query for each. */
  @Setup
  public void prepare() throws IOException, SqlException {
    // The row index is large enough to evict nothing, and so nothing is ever sent to this address.
    InetSocketAddress nowhere = Addresses.loopback(1);
    lone = new LoneExecutor(Map.of("rows.memory", "2GB"), nowhere, System::nanoTime);
    schema = Gauges.schema();
    caller =
        new Caller(
            nowhere.getAddress(), null, lone.connectionsTo(nowhere), 0, new CompletableFuture<>());
    var random = new Random(1);
    List<Integer> stations = new ArrayList<>(IntStream.range(0, series).boxed().toList());
    Collections.shuffle(stations, random);
    frameBytes = query(0, 0).readableBytes();
    frames = Unpooled.wrappedBuffer(ByteBuffer.allocateDirect(series * frameBytes)).clear();
    for (int station = 0; station < series; station++) {
      Scan whole = Gauges.scan(schema, station, 0, SPANS * SPAN_ROWS);
      for (int span = 0; span < SPANS; span++) {
        Scan part = whole.over(Gauges.range(span * SPAN_ROWS, SPAN_ROWS));
        var reply = new ReplySummary(null, SPAN_ROWS, 100L * SPAN_ROWS);
        var unused =
            lone.parts
                .feedback()
                .onSlice(
                    part, lone.parts.sizer().size(part, 0, Encoding.TTB), reply, SPAN_ROWS, true);
      }
      if (lone.parts.sizer().size(whole, 0, Encoding.TTB).rows().basis() != Size.Basis.COUNTED) {
        throw new IllegalStateException("the index did not keep its counts");
      }
      int firstRow = random.nextInt(SPANS * SPAN_ROWS - rows);
      frames.writeBytes(query(stations.get(station), firstRow));
    }
  }

  private ByteBuf query(int station, int firstRow) {
    return dated
        ? Gauges.datedQuery(Encoding.TTB, station, firstRow, rows)
        : Gauges.query(Encoding.TTB, station, firstRow, rows);
  }

  /** Fails unless the query is admitted at once. */
  @Benchmark
  public Plan parseSizeAndPlan() throws SqlException {
    next = (next + 1) % series;
    frames.setIndex(next * frameBytes, (next + 1) * frameBytes);
    var query = (Request.Query) reader.read(frames);
    Scan scan =
        ScanReader.read(
            (Statement.Select) SqlParser.parse(RiakVersion.TS_1_5, query.sql()),
            schema,
            ZoneOffset.UTC,
            null);
    Execution execution =
        lone.executor.prepare(
            new QueryRequest(query, frames::duplicate), scan, caller, lone.settings.queries());
    if (!(execution.assessment().preview() instanceof Plan.Whole whole)) {
      throw new IllegalStateException("a small query was not admitted at once");
    }
    return whole;
  }

  @TearDown
  public void stop() {
    lone.close();
  }
}
