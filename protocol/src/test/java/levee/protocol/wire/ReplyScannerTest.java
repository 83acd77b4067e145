package levee.protocol.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.function.IntSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import levee.protocol.result.Result;
import levee.protocol.result.Results;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.Value;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class ReplyScannerTest {
  private static final Pattern ERROR = Pattern.compile("error (\\d+): (\\S*)");
  private static final Pattern ROWS = Pattern.compile("(?i)tsqueryresp: \\d+ columns, (\\d+) rows");

  /** In the two left out, a client talks during a stream and the replies are out of order. */
  static Stream<Recording> orderly() throws IOException {
    return Recording.all().stream()
        .filter(recording -> !recording.name().matches("raw-.*-stream|raw-zero-length"));
  }

  @ParameterizedTest
  @MethodSource("orderly")
  void findsEachRecordedReplyWholeOrCutAnywhere(Recording recording) {
    Random random = new Random(1);
    replay(recording, () -> Integer.MAX_VALUE);
    replay(recording, () -> 1);
    for (int round = 0; round < 5; round++) {
      replay(recording, () -> 1 + random.nextInt(40));
    }
  }

  @ParameterizedTest
  @EnumSource
  void countsRowsOfLikeAndUnlikeSizesCutAnywhere(Encoding encoding) {
    Random random = new Random(1);
    for (int round = 0; round < 200; round++) {
      List<List<Value>> rows = new ArrayList<>();
      int width = 0;
      for (int left = random.nextInt(60); left > 0; left--) {
        width = random.nextInt(5) == 0 ? random.nextInt(160) : width;
        // The text is made of a row's tag, so that a misplaced read could pass for one.
        rows.add(List.of(Value.text("\u0012".repeat(width))));
      }
      var column = new Column("c".repeat(random.nextInt(30)), ColumnType.VARCHAR);
      ByteBuf reply =
          Results.write(
              new UnpooledByteBufAllocator(false, true),
              RiakVersion.TS_1_5,
              encoding,
              new Result(List.of(column), rows));
      long bytes = reply.readableBytes();
      ReplyScanner scanner = new ReplyScanner(ReplyKind.QUERY);
      while (reply.isReadable()) {
        scanner.scan(
            reply.readSlice(Math.min(reply.readableBytes(), 1 + random.nextInt(1 + 5 * round))));
      }
      assertThat(scanner.complete()).isTrue();
      assertThat(scanner.summary()).isEqualTo(new ReplySummary(null, rows.size(), bytes));
    }
  }

  private static void replay(Recording recording, IntSupplier chunkBytes) {
    ByteBuf stream = Unpooled.buffer();
    recording.replies().forEach(reply -> stream.writeBytes(reply.frame()));
    Iterator<Recording.Line> replies = recording.replies().iterator();
    for (Recording.Line request : recording.requests()) {
      ReplyScanner scanner =
          new ReplyScanner(new RequestReader().read(request.frame()).replyKind());
      while (!scanner.complete() && stream.isReadable()) {
        int length = Math.min(stream.readableBytes(), chunkBytes.getAsInt());
        stream.skipBytes(scanner.scan(stream.slice(stream.readerIndex(), length)));
      }
      assertThat(scanner.complete()).as(request.note()).isTrue();
      Recording.Line last = null;
      long bytes = 0;
      while (bytes < scanner.summary().bytes()) {
        last = replies.next();
        bytes += last.frame().readableBytes();
      }
      assertThat(scanner.summary().bytes()).isEqualTo(bytes);
      assertAgrees(scanner.summary(), last.note());
    }
    assertThat(stream.readableBytes()).as("bytes that belong to no reply").isZero();
  }

  private static void assertAgrees(ReplySummary summary, String note) {
    Matcher error = ERROR.matcher(note);
    if (error.find()) {
      assertThat(summary.error().code()).isEqualTo(Integer.parseInt(error.group(1)));
      assertThat(summary.error().message().strip()).startsWith(error.group(2));
    } else {
      assertThat(summary.error()).as(note).isNull();
    }
    assertThat(summary.timedOut()).isEqualTo(note.contains("error 1013"));
    Matcher rows = ROWS.matcher(note);
    assertThat(summary.rows()).as(note).isEqualTo(rows.find() ? Long.parseLong(rows.group(1)) : 0);
  }

  @Test
  void isBetweenFramesOnlyAtTheirEnds() throws IOException {
    List<Recording.Line> replies = Recording.named("erlang-kv-streams").replies();
    ByteBuf first = replies.get(0).frame();
    ReplyScanner scanner = new ReplyScanner(ReplyKind.STREAM);
    while (first.isReadable()) {
      scanner.scan(first.readSlice(1));
      assertThat(scanner.betweenFrames()).isEqualTo(!first.isReadable());
    }
    assertThat(scanner.complete()).isFalse();
  }

  @Test
  void writesEveryRecordedErrorAsRiakDid() throws IOException {
    List<ByteBuf> errors =
        Recording.all().stream()
            .flatMap(recording -> recording.replies().stream())
            .filter(line -> ERROR.matcher(line.note()).find())
            .map(Recording.Line::frame)
            .toList();
    assertThat(errors).hasSizeGreaterThan(50);
    for (ByteBuf frame : errors) {
      Encoding encoding = Frames.code(frame) == MessageCode.TTB ? Encoding.TTB : Encoding.PROTOBUF;
      ByteBuf written = RiakError.read(frame).toFrame(UnpooledByteBufAllocator.DEFAULT, encoding);
      assertThat(written).isEqualTo(frame);
      written.release();
    }
  }

  @ParameterizedTest
  @EnumSource
  void findsTheCodeBehindAHugeErrorText(Encoding encoding) {
    ByteBuf frame =
        new RiakError(1003, "x".repeat(1 << 20))
            .toFrame(UnpooledByteBufAllocator.DEFAULT, encoding);
    assertThat(RiakError.read(frame)).isEqualTo(new RiakError(1003, "x".repeat(16 * 1024)));
    frame.release();
  }

  @ParameterizedTest
  @CsvSource({
    "SINGLE, 00000000, no message code",
    "QUERY, 485454502f312e31, reply code 47",
    "QUERY, 0000000163, reply code 99",
    "STREAM, 000000015b, reply code 91",
    "STREAM, 0000000102, reply code 2",
    "QUERY, 000000035b1205, ends inside",
    "QUERY, 000000025b17, wire type",
    "QUERY, 0000000c5bffffffffffffffffffffff, 64 bits",
    "QUERY, 00000003688368, ends inside",
    "SINGLE, 000000026800, tag 0"
  })
  void throwsOnWhatCannotBeAReply(ReplyKind kind, String hex, String cause) {
    ByteBuf bytes = Unpooled.wrappedBuffer(ByteBufUtil.decodeHexDump(hex));
    assertThatThrownBy(() -> new ReplyScanner(kind).scan(bytes))
        .isInstanceOf(MalformedFrameException.class)
        .hasMessageContaining(cause);
  }
}
