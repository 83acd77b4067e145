package levee.proxy.fuzz;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.util.Arrays;
import java.util.Optional;
import levee.protocol.result.ReplyWriter;
import levee.protocol.result.Results;
import levee.protocol.result.RowStream;
import levee.protocol.schema.RiakVersion;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.MalformedFrameException;
import levee.protocol.wire.Preflist;
import levee.protocol.wire.QueryFrames;
import levee.protocol.wire.ReplyKind;
import levee.protocol.wire.ReplyScanner;
import levee.protocol.wire.ReplySummary;
import levee.protocol.wire.Request;
import levee.protocol.wire.RequestReader;
import levee.protocol.wire.RiakError;
import levee.protocol.wire.Writes;

/** Gives one frame to every reader that a client's or a node's bytes can reach. */
final class Messages {
  private static final RequestReader READER = new RequestReader(1 << 16);

  private Messages() {}

  static void read(int code, byte[] bytes, int from) {
    int length = bytes.length - from;
    ByteBuf frame = Unpooled.buffer().writeInt(1 + length).writeByte(code);
    frame.writeBytes(bytes, from, length);
    asRequest(frame);
    int cut = Math.floorMod(Arrays.hashCode(bytes), frame.readableBytes());
    for (ReplyKind kind : ReplyKind.values()) {
      same(scanned(kind, frame, 0), scanned(kind, frame, cut), "a cut changes the summary");
    }
    same(transcoded(frame, 0), transcoded(frame, cut), "a cut changes the rows");
    try {
      RiakError.read(frame);
      Results.read(frame);
    } catch (MalformedFrameException expected) {
      // The one way in which it may fail.
    }
    try {
      Preflist.read(frame);
    } catch (MalformedFrameException expected) {
      // The one way in which it may fail.
    }
    same(frame.readerIndex(), 0, "a reader moved the frame");
    same(frame.refCnt(), 1, "a reader kept or released the frame");
  }

  /** Plain, since an assertion library would swamp the fuzzer's coverage. */
  static void same(Object one, Object other, String fault) {
    if (!one.equals(other)) {
      throw new AssertionError(fault + ": " + one + " and " + other);
    }
  }

  private static void asRequest(ByteBuf frame) {
    Request request = READER.read(frame);
    if (request instanceof Request.Query query) {
      ByteString context = query.cover() == null ? null : query.cover().context();
      var heap = new UnpooledByteBufAllocator(false, true);
      ByteBuf again = QueryFrames.query(heap, query.encoding(), query.sql(), context);
      same(READER.read(again), query, "the query reads differently when written again");
    } else if (request instanceof Request.Put || request instanceof Request.Delete) {
      try {
        Writes.read(frame).forEachRow(new int[] {0}, 1, (series, timeMs, valueBytes) -> {});
      } catch (MalformedFrameException expected) {
        // The one way in which it may fail.
      }
    }
  }

  private static Optional<ReplySummary> scanned(ReplyKind kind, ByteBuf frame, int cut) {
    var scanner = new ReplyScanner(kind);
    try {
      scanner.scan(frame.slice(0, cut));
      scanner.scan(frame.slice(cut, frame.readableBytes() - cut));
      return Optional.of(scanner.summary());
    } catch (MalformedFrameException e) {
      return Optional.empty();
    }
  }

  private static Optional<ByteBuf> transcoded(ByteBuf frame, int cut) {
    var writer = new ReplyWriter(RiakVersion.TS_1_5, Encoding.PROTOBUF);
    var stream = new RowStream(writer);
    try {
      stream.accept(frame.slice(0, cut));
      stream.accept(frame.slice(cut, frame.readableBytes() - cut));
      return Optional.of(writer.drain());
    } catch (MalformedFrameException e) {
      return Optional.empty();
    }
  }
}
