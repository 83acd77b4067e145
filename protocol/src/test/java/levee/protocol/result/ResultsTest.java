package levee.protocol.result;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import levee.protocol.pb.Riak;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.Value;
import levee.protocol.ttb.Term;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MalformedFrameException;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.Recording;
import levee.protocol.wire.RiakError;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ResultsTest {
  private static final ByteBufAllocator HEAP = new UnpooledByteBufAllocator(false, true);

  @Test
  void rewritesEveryRecordedResultToTheSameBytes() throws IOException {
    List<Recording.Line> replies =
        Recording.all().stream()
            // Its text is a list of characters, which is read as a binary.
            .filter(recording -> !recording.name().contains("show-create"))
            .flatMap(recording -> recording.replies().stream())
            .filter(line -> line.note().matches("(?i).*ts(query|get)resp: .*"))
            .toList();
    assertThat(replies.size()).isGreaterThan(80);
    for (Recording.Line line : replies) {
      ByteBuf frame = line.frame();
      Result result = Results.read(frame);
      Encoding encoding = Frames.code(frame) == MessageCode.TTB ? Encoding.TTB : Encoding.PROTOBUF;
      boolean get = line.note().matches("(?i).*tsgetresp.*");
      assertThat(
              get
                  ? Results.writeGet(HEAP, RiakVersion.TS_1_5, encoding, result)
                  : Results.write(HEAP, RiakVersion.TS_1_5, encoding, result))
          .as(line.note())
          .isEqualTo(frame);
      assertThat(line.note())
          .contains(result.columns().size() + " columns, " + result.rows().size() + " rows");
    }
  }

  @Test
  void readsTheTextOfShowCreateTable() throws IOException {
    Result result =
        Results.read(Recording.named("raw-show-create-table-ttb").replies().get(0).frame());
    assertThat(((Value.Bytes) result.rows().get(0).get(0)).value().toStringUtf8())
        .startsWith("CREATE TABLE");
  }

  @Test
  void transcodesRecordedRepliesToWhatRiakSentInProtobuf() throws IOException {
    List<Recording.Line> ttb = Recording.named("erlang-ttb-select").replies();
    List<Recording.Line> protobuf = Recording.named("erlang-pb-select").replies();
    int compared = 0;
    for (int i = 0; i < ttb.size(); i++) {
      if (ttb.get(i).note().contains("tsqueryresp")) {
        for (int chunkBytes : new int[] {1, 7, 1 << 16}) {
          assertThat(rewrite(ttb.get(i).frame(), Encoding.PROTOBUF, chunkBytes))
              .isEqualTo(protobuf.get(i).frame());
        }
        compared++;
      }
    }
    assertThat(compared).isGreaterThan(3);
  }

  @Property(tries = 200, seed = "4")
  void streamsAnyResultCutAnywhereIntoEitherEncoding(
      @ForAll long seed,
      @ForAll @IntRange(min = 1, max = 300) int chunkBytes,
      @ForAll Encoding encoding) {
    Result result = randomResult(new Random(seed));
    ByteBuf rewritten =
        rewrite(
            Results.write(HEAP, RiakVersion.TS_1_5, Encoding.TTB, result), encoding, chunkBytes);
    assertThat(rewritten).isEqualTo(Results.write(HEAP, RiakVersion.TS_1_5, encoding, result));
    assertThat(Results.read(rewritten)).isEqualTo(result.rows().isEmpty() ? Result.EMPTY : result);
  }

  @ParameterizedTest
  @EnumSource
  void givesAnErrorInPlaceOfRows(Encoding encoding) {
    ByteBuf frame = new RiakError(1022, "too big").toFrame(HEAP, encoding);
    RowStream stream = new RowStream(new ReplyWriter(RiakVersion.TS_1_5, Encoding.PROTOBUF));
    while (frame.isReadable()) {
      assertThat(stream.complete()).isFalse();
      stream.accept(frame.readSlice(1));
    }
    assertThat(stream.error())
        .isEqualTo(
            Riak.ErrorResp.newBuilder()
                .setErrcode(1022)
                .setErrmsg(ByteString.copyFromUtf8("too big"))
                .build());
  }

  @Test
  void carriesAnIntegerBeyond64BitsOnlyInTtb() {
    ReplyWriter writer = new ReplyWriter(RiakVersion.TS_1_5, Encoding.TTB);
    Heading heading = new Heading(List.of(ByteString.fromHex("ff")), List.of(ColumnType.SINT64));
    writer.add(heading, List.of(new Term.BigInt(BigInteger.ONE.shiftLeft(63))));
    ByteBuf frame = writer.finish().writeBytes(writer.drain());
    assertThat(rewrite(frame.slice(), Encoding.TTB, 3)).isEqualTo(frame);
    assertThatThrownBy(() -> rewrite(frame, Encoding.PROTOBUF, 3))
        .isInstanceOf(MalformedFrameException.class)
        .hasMessageContaining("64 bits");
  }

  private static ByteBuf rewrite(ByteBuf ttb, Encoding encoding, int chunkBytes) {
    ReplyWriter writer = new ReplyWriter(RiakVersion.TS_1_5, encoding);
    RowStream stream = new RowStream(writer);
    ByteBuf body = Unpooled.buffer();
    while (ttb.isReadable()) {
      stream.accept(ttb.readSlice(Math.min(chunkBytes, ttb.readableBytes())));
      body.writeBytes(writer.drain());
    }
    assertThat(stream.complete()).isTrue();
    return writer.finish().writeBytes(body).writeBytes(writer.drain());
  }

  private static Result randomResult(Random random) {
    List<Column> columns = new ArrayList<>();
    // Beyond 255 cells a tuple has another tag.
    for (int left = random.nextInt(20) == 0 ? 260 : 1 + random.nextInt(8); left > 0; left--) {
      columns.add(new Column("é" + left, List.of(ColumnType.values()).get(random.nextInt(6))));
    }
    return new Result(
        columns,
        Stream.generate(() -> columns.stream().map(column -> value(column.type(), random)).toList())
            .limit(random.nextInt(8))
            .toList());
  }

  private static Value value(ColumnType type, Random random) {
    if (random.nextInt(6) == 0) {
      return Value.NULL;
    }
    return switch (type) {
      case SINT64, TIMESTAMP -> new Value.Int(random.nextLong() >> random.nextInt(64));
      case DOUBLE -> new Value.Real(Math.scalb(random.nextGaussian(), random.nextInt(800) - 400));
      case BOOLEAN -> new Value.Bool(random.nextBoolean());
      case VARCHAR, BLOB -> {
        byte[] bytes = new byte[random.nextInt(3) * 62 + random.nextInt(6)];
        random.nextBytes(bytes);
        yield new Value.Bytes(ByteString.copyFrom(bytes));
      }
    };
  }
}
