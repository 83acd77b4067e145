package levee.protocol.wire;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import levee.protocol.pb.Riak;
import org.jspecify.annotations.Nullable;

/** An error reply, from Riak or from Levee in its place. */
public record RiakError(int code, String message) {
  /** Crashes, permissions and unknown message codes; Riak sends these in protobuf only. */
  public static final int GENERAL = 0;

  /** A query that does not compile, a bad cover context, or "overload". */
  public static final int SUBMIT = 1001;

  public static final int INVALID_ROWS = 1003;
  public static final int PUT_FAILED = 1004;
  public static final int BAD_KEY_LENGTH = 1011;

  /** The query is still running, and its result may answer the connection's next one. */
  public static final int TIMEOUT = 1013;

  public static final int CREATE_FAILED = 1014;
  public static final int BAD_QUERY = 1018;
  public static final int TABLE_INACTIVE = 1019;
  public static final int PARSE = 1020;
  public static final int NOT_FOUND = 1021;
  public static final int RESULT_TOO_BIG = 1022;
  public static final int TOO_MANY_QUANTA = 1025;

  /** The name of an error's tuple in TTB. */
  public static final String TTB_RECORD = "rpberrorresp";

  /** The error that a whole reply frame holds, in either encoding, or null if it is no error. */
  public static @Nullable RiakError read(ByteBuf frame) {
    ReplyScanner scanner = new ReplyScanner(ReplyKind.SINGLE);
    scanner.scan(frame);
    return scanner.summary().error();
  }

  /** Whether the node was too busy for a query, so that the same one may succeed later. */
  public boolean isPassing() {
    return code == TIMEOUT || (code == SUBMIT && message.equals("overload"));
  }

  public ByteBuf toFrame(ByteBufAllocator allocator, Encoding encoding) {
    ByteString text = ByteString.copyFromUtf8(message);
    return switch (encoding) {
      case TTB ->
          Frames.ttb(allocator, t -> t.tuple(3).atom(TTB_RECORD).binary(text).integer(code));
      case PROTOBUF ->
          Frames.protobuf(
              allocator,
              MessageCode.ERROR,
              Riak.ErrorResp.newBuilder().setErrmsg(text).setErrcode(code).build());
    };
  }
}
