package levee.testbed.bench;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.concurrent.TimeUnit;
import levee.protocol.result.ReplyWriter;
import levee.protocol.result.Result;
import levee.protocol.result.Results;
import levee.protocol.result.RowStream;
import levee.protocol.schema.RiakVersion;
import levee.protocol.sql.SqlException;
import levee.protocol.wire.Encoding;
import levee.testbed.client.FrameSocket;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** A TTB reply of 6 MB, in the chunks of a socket, to the protobuf reply that Riak would send. */
@State(Scope.Thread)
@AuxCounters(AuxCounters.Type.OPERATIONS)
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.SECONDS)
public class TranscodingBenchmark {
  private static final int ROWS = 60_000;
  private static final int CHUNK_BYTES = 1 << 16;

  /** Of TTB. JMH reports it for each second. */
  public double megabytes;

  private ByteBuf ttb = Unpooled.EMPTY_BUFFER;
  private int protobufBytes;

  /** For JMH. */
  public TranscodingBenchmark() {}

  @Setup
  public void prepare() throws SqlException {
    var result = new Result(Gauges.schema().columns(), Gauges.rows(0, 0, ROWS));
    ttb = Call.direct(Results.write(FrameSocket.HEAP, RiakVersion.TS_1_5, Encoding.TTB, result));
    protobufBytes =
        Results.write(FrameSocket.HEAP, RiakVersion.TS_1_5, Encoding.PROTOBUF, result)
            .readableBytes();
  }

  /** Fails unless the reply has the right length. */
  @Benchmark
  public void transcode() {
    var writer = new ReplyWriter(RiakVersion.TS_1_5, Encoding.PROTOBUF);
    var rows = new RowStream(writer);
    long written = 0;
    for (int at = 0; at < ttb.writerIndex(); at += CHUNK_BYTES) {
      rows.accept(ttb.slice(at, Math.min(CHUNK_BYTES, ttb.writerIndex() - at)));
      written += writer.drain().readableBytes();
    }
    if (written + writer.finish().readableBytes() != protobufBytes) {
      throw new IllegalStateException("the transcoded reply has another length than Riak's");
    }
    megabytes += ttb.writerIndex() / 1e6;
  }
}
