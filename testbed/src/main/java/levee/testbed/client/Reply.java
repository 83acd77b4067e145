package levee.testbed.client;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import levee.protocol.result.Result;
import levee.protocol.result.Results;
import levee.protocol.wire.Frames;
import levee.protocol.wire.ReplyKind;
import levee.protocol.wire.ReplyScanner;
import levee.protocol.wire.RiakError;
import org.jspecify.annotations.Nullable;

/** One whole frame from a server. Two replies are equal if their bytes are. */
public record Reply(ByteBuf frame) {
  public int code() {
    return Frames.code(frame);
  }

  public @Nullable RiakError error() {
    return RiakError.read(frame);
  }

  /** Whether this is an error from Levee and not from Riak. */
  public boolean refused() {
    RiakError error = error();
    return error != null && error.message().startsWith("levee:");
  }

  /** The rows in a query's reply, counted without decoding them. */
  public long rows() {
    var scanner = new ReplyScanner(ReplyKind.QUERY);
    scanner.scan(frame);
    return scanner.summary().rows();
  }

  /** Decodes the reply to a query or a get. */
  public Result result() throws IOException {
    requireSuccess();
    return Results.read(frame);
  }

  public void requireSuccess() throws IOException {
    RiakError error = error();
    if (error != null) {
      throw new IOException("error " + error.code() + ": " + error.message());
    }
  }
}
