package levee.protocol.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.protobuf.ByteString;
import java.text.Normalizer;
import levee.protocol.schema.RiakVersion;
import org.jspecify.annotations.Nullable;

/** What a client's frame asks for. It holds no reference to the frame. */
public sealed interface Request {
  /** The frame's {@link MessageCode}. */
  int code();

  Encoding encoding();

  default ReplyKind replyKind() {
    return ReplyKind.SINGLE;
  }

  /**
   * Any SQL statement. This is the only request that makes Riak run one.
   *
   * @param characters the statement in UTF-8, if it came as characters, not all of them ASCII. Over
   *     HTTP Riak takes each byte for a character
   */
  record Query(
      Encoding encoding, ByteString sql, @Nullable Cover cover, @Nullable ByteString characters)
      implements Request {

    public Query(Encoding encoding, ByteString sql, @Nullable Cover cover) {
      this(encoding, sql, cover, null);
    }

    /** The body of an HTTP request. */
    public static Query ofHttp(ByteString body) {
      return new Query(Encoding.TTB, body, null, unlessAscii(body.toString(ISO_8859_1)));
    }

    static @Nullable ByteString unlessAscii(String characters) {
      ByteString utf8 = ByteString.copyFromUtf8(characters);
      return utf8.size() == characters.length() ? null : utf8;
    }

    /** With the bytes that mean the same to this version: 1.5.2 takes a character for a byte. */
    public Query spelledFor(RiakVersion version) {
      return characters == null || version == RiakVersion.TS_1_5
          ? this
          : new Query(encoding, characters, cover);
    }

    /**
     * 3.0 normalises bytes, and not characters, so for these there are no bytes that mean the same.
     */
    public boolean hasNoSpellingFor(RiakVersion version) {
      return characters != null
          && version != RiakVersion.TS_1_5
          && !Normalizer.isNormalized(characters.toStringUtf8(), Normalizer.Form.NFC);
    }

    @Override
    public int code() {
      return encoding == Encoding.TTB ? MessageCode.TTB : MessageCode.TS_QUERY;
    }

    @Override
    public ReplyKind replyKind() {
      return ReplyKind.QUERY;
    }
  }

  /** Asks which nodes hold a SELECT's rows. Riak parses and compiles it, but scans nothing. */
  record CoveragePlan(String table, ByteString sql) implements Request {
    @Override
    public int code() {
      return MessageCode.TS_COVERAGE;
    }

    @Override
    public Encoding encoding() {
      return Encoding.PROTOBUF;
    }
  }

  /** Rows for a table, not yet looked at: see {@link Writes}. */
  record Put(Encoding encoding) implements Request {
    @Override
    public int code() {
      return encoding == Encoding.TTB ? MessageCode.TTB : MessageCode.TS_PUT;
    }
  }

  /** The deletion of one row by its key, which Riak takes in protobuf only. */
  record Delete() implements Request {
    @Override
    public int code() {
      return MessageCode.TS_DELETE;
    }

    @Override
    public Encoding encoding() {
      return Encoding.PROTOBUF;
    }
  }

  /** A frame that might be a query but cannot be read. It is answered, and never relayed. */
  record Malformed(Encoding encoding, RiakError error) implements Request {
    @Override
    public int code() {
      return encoding == Encoding.TTB ? MessageCode.TTB : MessageCode.TS_QUERY;
    }
  }

  /**
   * Anything else, known to Riak or not.
   *
   * @param unpricedScan whether it makes Riak walk keys or objects, at a cost Levee cannot predict
   */
  record Other(int code, Encoding encoding, ReplyKind replyKind, boolean unpricedScan)
      implements Request {}
}
