package levee.testbed.bench;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.ByteBuffer;
import levee.testbed.client.Reply;
import levee.testbed.client.RiakConnection;

/** A request, and the bytes that must come back. Neither buffer is ever moved or released. */
record Call(ByteBuf request, ByteBuf reply) {
  /** Asks a node what the right reply is. */
  static Call recorded(RiakConnection node, ByteBuf request) throws IOException {
    Reply reply = node.exchange(request);
    reply.requireSuccess();
    return new Call(direct(request), direct(reply.frame()));
  }

  static ByteBuf direct(ByteBuf frame) {
    ByteBuffer copy = ByteBuffer.allocateDirect(frame.readableBytes()).put(frame.nioBuffer());
    return Unpooled.unreleasableBuffer(Unpooled.wrappedBuffer(copy.flip()));
  }
}
