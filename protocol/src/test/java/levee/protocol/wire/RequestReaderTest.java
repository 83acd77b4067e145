package levee.protocol.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static levee.protocol.ttb.Term.binary;
import static levee.protocol.ttb.Term.list;
import static levee.protocol.ttb.Term.tuple;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.io.IOException;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.zip.Deflater;
import levee.protocol.schema.TimeRange;
import levee.protocol.ttb.Term;
import levee.protocol.ttb.Terms;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class RequestReaderTest {
  private static final ByteBufAllocator HEAP = new UnpooledByteBufAllocator(false, true);
  private static final String QUERY =
      "6804" + atom("tsqueryreq") + "6803" + atom("tsinterpolation");
  private static final String AFTER_SQL = "6a" + atom("false") + atom("undefined");

  private static final String SELECT =
      "SELECT time, level FROM erl_ttb WHERE station = 'weir'"
          + " AND time >= 1489449600000 AND time < 1489622400000";

  private final RequestReader reader = new RequestReader(1000);

  @Test
  void readsEveryRecordedRequestAsItsNoteSays() throws IOException {
    int queries = 0;
    for (Recording.Line line : recordedRequests()) {
      ByteBuf frame = line.frame();
      Request request = reader.read(frame);
      String note = line.note().toLowerCase(Locale.ROOT);
      assertThat(frame).isEqualTo(line.frame());
      if (request instanceof Request.Query query) {
        queries++;
        String sql = query.sql().toStringUtf8().strip().replaceAll("\\s+", " ");
        // The note of a compressed query does not quote it.
        assertThat(note.contains("zlib") ? SELECT : line.note())
            .contains(sql.substring(0, Math.min(sql.length(), 100)));
        assertThat(query.cover() != null).as(note).isEqualTo(note.contains("with cover_context"));
      } else if (!(request instanceof Request.Malformed)) {
        assertThat(note).doesNotContain("tsqueryreq");
        assertThat(request.code()).isEqualTo(Frames.code(frame));
        assertThat(request instanceof Request.Put).isEqualTo(note.contains("tsputreq"));
        assertThat(request instanceof Request.Delete).isEqualTo(note.contains("tsdelreq"));
        assertThat(
                request instanceof Request.Other
                    && (request.code() == MessageCode.TS_GET || request.code() == MessageCode.TTB))
            .isEqualTo(note.contains("tsgetreq"));
        assertThat(request instanceof Request.Other other && other.unpricedScan())
            .isEqualTo(note.matches(".*(listkeys|listbuckets|index|mapred|csbucket)req.*"));
      }
    }
    assertThat(queries).isGreaterThan(100);
  }

  @Test
  void findsMalformedOnlyWhatCrashedRiak() throws IOException {
    List<String> names =
        Recording.all().stream()
            .filter(
                recording ->
                    recording.requests().stream()
                        .anyMatch(line -> reader.read(line.frame()) instanceof Request.Malformed))
            .map(Recording::name)
            .toList();
    assertThat(names)
        .containsExactly(
            "raw-cover-overrides-range",
            "raw-empty-query-body",
            "raw-garbage-pb",
            "raw-garbage-ttb",
            "raw-ttb-unsupported-request",
            "raw-zero-length");
  }

  @Test
  void writesQueriesAsTheErlangAndNodeClientsDo() throws IOException {
    for (String name : List.of("erlang-ttb-select", "erlang-ttb-coverage", "node-select")) {
      for (Recording.Line line : Recording.named(name).requests()) {
        if (reader.read(line.frame()) instanceof Request.Query query) {
          ByteString context = query.cover() == null ? null : query.cover().context();
          assertThat(QueryFrames.query(HEAP, query.encoding(), query.sql(), context))
              .isEqualTo(line.frame());
        }
      }
    }
  }

  @Test
  void neverThrowsOnDamagedRequests() throws IOException {
    Random random = new Random(2);
    for (Recording.Line line : recordedRequests()) {
      for (int round = 0; round < 30; round++) {
        ByteBuf frame = line.frame();
        frame.setByte(random.nextInt(frame.capacity()), random.nextInt());
        frame.writerIndex(round % 2 == 0 ? frame.capacity() : random.nextInt(frame.capacity()));
        if (reader.read(frame) instanceof Request.Malformed malformed) {
          assertThat(malformed.error().message())
              .startsWith("levee: cannot read")
              .hasSizeLessThan(200);
        }
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "a field inside a group, 0a030a0141 4b 0a030a0142 4c, B",
    "padded varints, 8a8080808080808080808000 838000 0a0142, B",
    "unknown fixed fields, 49 0102030405060708 0a030a0142 4d 01020304, B",
    "a tag that is 1 only in its low 32 bits, 0a030a0141 8a8080808001 030a0142, A"
  })
  void readsProtobufAsRiakDoes(String what, String body, String sql) {
    assertThat(reader.read(frame(MessageCode.TS_QUERY, body)))
        .as(what)
        .isEqualTo(query(Encoding.PROTOBUF, sql));
  }

  @ParameterizedTest
  @CsvSource({
    "a list that ends in a string, 6c00000001 6141 6b00024243, ABC",
    "a list in two parts, 6c00000001 6141 6c00000001 6142 6a, AB",
    "wide integers, 6c00000002 6200000041 6e010042 6a, AB",
    "a character beyond a byte, 6c00000001 62000020ac 6a, €"
  })
  void readsSqlGivenAsAList(String what, String term, String sql) {
    var read = (Request.Query) reader.read(frame(MessageCode.TTB, "83" + QUERY + term + AFTER_SQL));
    assertThat(read.sql().toStringUtf8()).as(what).isEqualTo(sql);
  }

  @ParameterizedTest
  @CsvSource({
    "4d000000010341, bit binary",
    "6c00000001 4d000000010341 6a, bit binary",
    "6c00000001 6141 6142, end of a list",
    "6c00000001 62ffffffff 6a, other than characters",
    "6d7fffffff41, cut short",
    "6dffffffff41, beyond 2 GB"
  })
  void refusesSqlThatIsNotText(String term, String cause) {
    assertMalformed(frame(MessageCode.TTB, "83" + QUERY + term + AFTER_SQL), cause);
  }

  @Test
  void doesNotMergeALaterQueryFieldIntoAnEarlierOne() {
    assertMalformed(frame(MessageCode.TS_QUERY, "0a030a0141 0a00"), "no SQL");
  }

  @Test
  void boundsWhatACompressedQueryInflatesTo() {
    assertThat(reader.read(compressed(queryOf(900), 0)))
        .isEqualTo(query(Encoding.TTB, "A".repeat(900)));
    assertMalformed(compressed(queryOf(1000), 0), "more than 1000 bytes");
    assertMalformed(compressed(queryOf(900), 1), "size it declares");
    assertMalformed(compressed(queryOf(900), -1), "size it declares");
    assertMalformed(frame(MessageCode.TTB, "8350 00000100 010203"), "damaged");
  }

  @Test
  void tellsAPutWithoutWalkingOrInflatingItsRows() {
    String put = "6804" + atom("tsputreq") + "ff".repeat(5000);
    assertThat(reader.read(frame(MessageCode.TTB, "83" + put)))
        .isEqualTo(new Request.Put(Encoding.TTB));
    assertThat(reader.read(compressed(put, 0))).isEqualTo(new Request.Put(Encoding.TTB));
  }

  @ParameterizedTest
  @CsvSource({
    "15, 1001, STREAM",
    "15, 1002, SINGLE",
    "15, 1001 1000, SINGLE",
    "25, 4001, STREAM",
    "25, 0a024001, SINGLE",
    "25, 0a7f, SINGLE",
    "200, 1001, SINGLE"
  })
  void takesTheStreamFlagAsRiakDoes(int code, String body, ReplyKind kind) {
    assertThat(reader.read(frame(code, body)).replyKind()).isEqualTo(kind);
  }

  @ParameterizedTest
  @CsvSource({
    "10, true, 20, false, 10, 19",
    "10, false, 20, true, 11, 20",
    "20, true, 10, false, 10, 20",
    "10, true, 10, false, 10, 10",
    "10, false, 11, false, 10, 11"
  })
  void readsACoversBoundsAsAnInclusiveRange(
      long start, boolean startIn, long end, boolean endIn, long from, long to) {
    Term node = tuple(new Term.Atom("node"), new Term.Atom("riak@b"));
    Term bounds = tuple(bound(start, startIn), bound(end, endIn));
    Term issued = tuple(list(node), tuple(binary("time"), bounds));
    Term flat =
        list(
            node,
            tuple(new Term.Atom("ts_where_range"), bounds),
            tuple(new Term.Atom("ts_where_field"), binary("time")),
            tuple(new Term.Atom("ts_where_field"), binary("ignored")));
    for (Term body : List.of(issued, flat)) {
      ByteString context = Terms.toBinary(tuple(new Term.Int(0), body));
      for (Encoding encoding : Encoding.values()) {
        assertThat(((Request.Query) reader.read(covered(encoding, context))).cover())
            .isEqualTo(
                new Cover("time", new TimeRange(from, to), "riak@b", BigInteger.ZERO, context));
      }
    }
  }

  @Test
  void readsTheRangeOfAContextThatRiakObeyed() throws IOException {
    ByteBuf frame = Recording.named("raw-cover-client-made").requests().get(0).frame();
    Cover cover = ((Request.Query) reader.read(frame)).cover();
    assertThat(cover.range()).isEqualTo(new TimeRange(1230249600000L, 1489622399999L));
    assertThat(cover.node()).isEqualTo("riakts6@127.0.0.1");
  }

  @ParameterizedTest
  @EnumSource
  void refusesACoverWhoseRangeIsNotIntegers(Encoding encoding) {
    Term bounds = tuple(tuple(binary("a"), Term.TRUE), tuple(binary("z"), Term.TRUE));
    Term context = tuple(new Term.Int(0), tuple(Term.NIL, tuple(binary("station"), bounds)));
    assertMalformed(covered(encoding, Terms.toBinary(context)), "cover context: a bound");
    assertMalformed(covered(encoding, ByteString.EMPTY), "cover context");
  }

  private void assertMalformed(ByteBuf frame, String cause) {
    assertThat(reader.read(frame))
        .isInstanceOfSatisfying(
            Request.Malformed.class,
            request -> assertThat(request.error().message()).contains(cause));
  }

  private static List<Recording.Line> recordedRequests() throws IOException {
    return Recording.all().stream().flatMap(recording -> recording.requests().stream()).toList();
  }

  private static Term bound(long ms, boolean inclusive) {
    return tuple(new Term.Int(ms), Term.bool(inclusive));
  }

  private static ByteBuf covered(Encoding encoding, ByteString context) {
    return QueryFrames.query(HEAP, encoding, ByteString.copyFromUtf8("A"), context);
  }

  private static Request query(Encoding encoding, String sql) {
    return new Request.Query(encoding, ByteString.copyFromUtf8(sql), null);
  }

  private static String queryOf(int sqlBytes) {
    return QUERY + "6d%08x".formatted(sqlBytes) + "41".repeat(sqlBytes) + AFTER_SQL;
  }

  private static String atom(String name) {
    return "64%04x".formatted(name.length()) + HexFormat.of().formatHex(name.getBytes(UTF_8));
  }

  private static ByteBuf compressed(String termHex, int sizeError) {
    byte[] term = HexFormat.of().parseHex(termHex);
    byte[] packed = new byte[term.length + 64];
    Deflater deflater = new Deflater();
    deflater.setInput(term);
    deflater.finish();
    String hex = ByteBufUtil.hexDump(packed, 0, deflater.deflate(packed));
    deflater.end();
    return frame(MessageCode.TTB, "8350%08x".formatted(term.length + sizeError) + hex);
  }

  /** The frame starts some way into its buffer, as it does when it was read behind another. */
  private static ByteBuf frame(int code, String bodyHex) {
    byte[] body = HexFormat.of().parseHex(bodyHex.replace(" ", ""));
    return Unpooled.buffer()
        .writeZero(3)
        .skipBytes(3)
        .writeInt(1 + body.length)
        .writeByte(code)
        .writeBytes(body);
  }
}
