package levee.protocol.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import java.io.ByteArrayOutputStream;
import levee.protocol.pb.Riak;
import levee.protocol.ttb.Tag;
import levee.protocol.ttb.TermException;
import levee.protocol.ttb.TermReader;
import org.jspecify.annotations.Nullable;

/**
 * Tells what a client's frame asks for. Only codes 90, 100 and 104 can make Riak parse SQL, so
 * these are read in every spelling that Riak accepts, or else reported as malformed. Thread-safe.
 */
public final class RequestReader {
  private static final int DEFAULT_MAX_INFLATED_BYTES = 4 << 20;

  /** Enough of a compressed term to hold a record's name in its longest spelling. */
  private static final int HEAD_BYTES = 32;

  private static final int LIST_BUCKETS_STREAM_FIELD = 2;
  private static final int INDEX_STREAM_FIELD = 8;

  private final int maxInflatedBytes;

  public RequestReader() {
    this(DEFAULT_MAX_INFLATED_BYTES);
  }

  /** A compressed query that inflates to more than {@code maxInflatedBytes} is malformed. */
  public RequestReader(int maxInflatedBytes) {
    this.maxInflatedBytes = maxInflatedBytes;
  }

  /** Never throws, and takes constant time for puts and for keys and values. */
  public Request read(ByteBuf frame) {
    if (frame.readableBytes() < Frames.HEADER_BYTES) {
      return malformed(Encoding.PROTOBUF, "the frame has no message code");
    }
    int code = Frames.code(frame);
    return switch (code) {
      case MessageCode.TS_QUERY -> protobufQuery(frame);
      case MessageCode.TS_COVERAGE -> coveragePlan(frame);
      case MessageCode.TTB -> ttb(frame);
      case MessageCode.TS_PUT -> new Request.Put(Encoding.PROTOBUF);
      case MessageCode.TS_DELETE -> new Request.Delete();
      case MessageCode.LIST_KEYS,
          MessageCode.MAP_REDUCE,
          MessageCode.BUCKET_FOLD,
          MessageCode.TS_LIST_KEYS ->
          scan(code, true);
      case MessageCode.LIST_BUCKETS -> scan(code, flag(frame, LIST_BUCKETS_STREAM_FIELD));
      case MessageCode.INDEX -> scan(code, flag(frame, INDEX_STREAM_FIELD));
      default ->
          new Request.Other(code, Encoding.PROTOBUF, ReplyKind.SINGLE, MessageCode.isAaeFold(code));
    };
  }

  private static Request scan(int code, boolean streamed) {
    ReplyKind kind = streamed ? ReplyKind.STREAM : ReplyKind.SINGLE;
    return new Request.Other(code, Encoding.PROTOBUF, kind, true);
  }

  private static boolean flag(ByteBuf frame, int field) {
    boolean set = false;
    try {
      for (FieldReader fields = Frames.fields(frame); fields.next(); ) {
        if (fields.is(field)) {
          set = fields.flag();
        }
      }
      return set;
    } catch (MalformedFrameException e) {
      // Riak will answer with an error, which ends a reply of any kind.
      return set;
    }
  }

  private static Request protobufQuery(ByteBuf frame) {
    ByteString sql = null;
    ByteString context = null;
    try {
      for (FieldReader fields = Frames.fields(frame); fields.next(); ) {
        if (fields.is(Riak.TsQueryReq.QUERY_FIELD_NUMBER)) {
          sql = base(fields.message());
        } else if (fields.is(Riak.TsQueryReq.COVER_CONTEXT_FIELD_NUMBER)) {
          context = fields.bytes();
        }
      }
    } catch (MalformedFrameException e) {
      return malformed(Encoding.PROTOBUF, e.getMessage());
    }
    return sql == null
        ? malformed(Encoding.PROTOBUF, "the query holds no SQL")
        : query(Encoding.PROTOBUF, sql, null, context);
  }

  private static Request coveragePlan(ByteBuf frame) {
    ByteString sql = null;
    ByteString table = ByteString.EMPTY;
    try {
      for (FieldReader fields = Frames.fields(frame); fields.next(); ) {
        if (fields.is(Riak.TsCoverageReq.QUERY_FIELD_NUMBER)) {
          sql = base(fields.message());
        } else if (fields.is(Riak.TsCoverageReq.TABLE_FIELD_NUMBER)) {
          table = fields.bytes();
        }
      }
    } catch (MalformedFrameException e) {
      return malformed(Encoding.PROTOBUF, e.getMessage());
    }
    return sql == null
        ? malformed(Encoding.PROTOBUF, "the coverage request holds no SQL")
        : new Request.CoveragePlan(table.toStringUtf8(), sql);
  }

  private static @Nullable ByteString base(FieldReader fields) {
    ByteString sql = null;
    while (fields.next()) {
      if (fields.is(Riak.TsInterpolation.BASE_FIELD_NUMBER)) {
        sql = fields.bytes();
      } else if (fields.is(Riak.TsInterpolation.INTERPOLATIONS_FIELD_NUMBER)) {
        // Riak never applies an interpolation, but crashes on one that it cannot decode.
        FieldReader pair = fields.message();
        while (pair.next()) {}
      }
    }
    return sql;
  }

  private Request ttb(ByteBuf frame) {
    try {
      TermReader terms = Frames.terms(frame, HEAD_BYTES);
      boolean fourFields = terms.tuple() == 4;
      if (fourFields && terms.takeAtom("tsputreq")) {
        return new Request.Put(Encoding.TTB);
      }
      if (fourFields && terms.takeAtom("tsqueryreq")) {
        return ttbQuery(wholeOf(terms, frame));
      }
      if (fourFields && terms.takeAtom("tsgetreq")) {
        TermReader fields = wholeOf(terms, frame);
        fields.passBinary();
        fields.skip();
        fields.skip();
        return new Request.Other(MessageCode.TTB, Encoding.TTB, ReplyKind.SINGLE, false);
      }
      return malformed(Encoding.TTB, "in TTB Riak takes only queries, puts and gets");
    } catch (TermException e) {
      boolean overLimit = e.truncated() && declaredInflatedBytes(frame) > maxInflatedBytes;
      return malformed(
          Encoding.TTB,
          overLimit ? "it inflates to more than " + maxInflatedBytes + " bytes" : e.getMessage());
    }
  }

  /** A reader just past the record's name that, unlike {@code head}, reaches the term's end. */
  private TermReader wholeOf(TermReader head, ByteBuf frame) {
    if (declaredInflatedBytes(frame) == 0) {
      return head;
    }
    TermReader whole = Frames.terms(frame, maxInflatedBytes);
    whole.tuple();
    whole.skip();
    return whole;
  }

  /** 0 unless the term is compressed. */
  private static long declaredInflatedBytes(ByteBuf frame) {
    int tag = frame.readerIndex() + Frames.HEADER_BYTES + 1;
    boolean compressed =
        tag + Integer.BYTES < frame.writerIndex() && frame.getByte(tag) == Tag.COMPRESSED;
    return compressed ? frame.getUnsignedInt(tag + 1) : 0;
  }

  /** Reads the rest of {@code {tsqueryreq, {tsinterpolation, Sql, _}, _Stream, Cover}}. */
  private static Request ttbQuery(TermReader terms) {
    if (terms.tuple() != 3 || !terms.takeAtom("tsinterpolation")) {
      throw new TermException("the query holds no SQL");
    }
    int tag = terms.peek();
    boolean isList = tag == Tag.STRING || tag == Tag.LIST || tag == Tag.NIL;
    StringBuilder characters = new StringBuilder();
    ByteString sql = isList ? characters(terms, characters) : terms.binary();
    terms.skip();
    terms.skip();
    return query(
        Encoding.TTB,
        sql,
        Request.Query.unlessAscii(characters.toString()),
        terms.takeAtom("undefined") ? null : terms.binary());
  }

  /** SQL as a list of characters. 1.5.2 lets those beyond a byte stand only in comments. */
  private static ByteString characters(TermReader terms, StringBuilder text) {
    ByteArrayOutputStream sql = new ByteArrayOutputStream();
    terms.forEachInteger(
        character -> {
          if (character < 0 || character > Character.MAX_CODE_POINT) {
            throw new TermException("the SQL is a list of something other than characters");
          }
          text.appendCodePoint((int) character);
          if (character <= 0xff) {
            sql.write((int) character);
          } else {
            sql.writeBytes(Character.toString((int) character).getBytes(UTF_8));
          }
        });
    return ByteString.copyFrom(sql.toByteArray());
  }

  private static Request query(
      Encoding encoding,
      ByteString sql,
      @Nullable ByteString characters,
      @Nullable ByteString context) {
    try {
      return new Request.Query(
          encoding, sql, context == null ? null : Cover.read(context), characters);
    } catch (TermException e) {
      String text = "levee: cannot read the cover context: " + e.getMessage();
      return new Request.Malformed(encoding, new RiakError(RiakError.SUBMIT, text));
    }
  }

  private static Request malformed(Encoding encoding, @Nullable String cause) {
    String text = "levee: cannot read the request: " + cause;
    return new Request.Malformed(encoding, new RiakError(RiakError.PARSE, text));
  }
}
