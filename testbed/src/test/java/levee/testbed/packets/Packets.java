package levee.testbed.packets;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import levee.protocol.ttb.Term;
import levee.protocol.ttb.Terms;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.QueryFrames;
import levee.protocol.wire.RiakError;
import levee.testbed.client.FrameSocket;
import levee.testbed.client.Reply;

/** Frames that tests send, and what they expect of a refusal. */
public final class Packets {
  private Packets() {}

  static ByteBuf ping() {
    return frame(MessageCode.PING);
  }

  static ByteBuf frame(int code, int... body) {
    ByteBuf frame = Unpooled.wrappedBuffer(new byte[Frames.HEADER_BYTES + body.length]).clear();
    frame.writeInt(1 + body.length).writeByte(code);
    for (int value : body) {
      frame.writeByte(value);
    }
    return frame;
  }

  /** A frame whose body is this many zeros. */
  static ByteBuf bulky(int code, int bodyBytes) {
    ByteBuf frame = Unpooled.wrappedBuffer(new byte[Frames.HEADER_BYTES + bodyBytes]);
    return frame.setInt(0, 1 + bodyBytes).setByte(Frames.LENGTH_BYTES, code);
  }

  static ByteBuf query(Encoding encoding, String sql) {
    return QueryFrames.query(FrameSocket.HEAP, encoding, ByteString.copyFromUtf8(sql));
  }

  /** A cover context that a client has made, with no valid checksum. */
  static ByteString cover(BigInteger vnode, long fromMs, long toMs) {
    Term bounds =
        Term.tuple(
            Term.tuple(new Term.Int(fromMs), Term.TRUE), Term.tuple(new Term.Int(toMs), Term.TRUE));
    Term properties = Term.list(Term.tuple(new Term.Atom("vnode_hash"), new Term.BigInt(vnode)));
    return Terms.toBinary(
        Term.tuple(
            new Term.Int(0), Term.tuple(properties, Term.tuple(Term.binary("time"), bounds))));
  }

  static ByteBuf query(String sql) {
    return query(Encoding.TTB, sql);
  }

  static ByteBuf error(int code, String message, Encoding encoding) {
    return new RiakError(code, message).toFrame(FrameSocket.HEAP, encoding);
  }

  /** What a balancer sends first, in version 1 of the PROXY protocol. */
  public static ByteBuf proxyHeader(String client, String balancer, int port) {
    String line = "PROXY TCP4 %s %s 50000 %d\r\n".formatted(client, balancer, port);
    return Unpooled.wrappedBuffer(line.getBytes(StandardCharsets.US_ASCII));
  }

  /** Checks what every refusal promises, and returns its text. */
  static String refusal(Reply reply, int code) {
    RiakError error = reply.error();
    assertThat(error).as("an error, not code " + reply.code()).isNotNull();
    assertThat(error.code()).as(error.message()).isEqualTo(code);
    assertThat(error.message())
        .startsWith("levee: ")
        .hasSizeLessThan(500)
        .doesNotContain("timeout", "notfound");
    return error.message();
  }
}
