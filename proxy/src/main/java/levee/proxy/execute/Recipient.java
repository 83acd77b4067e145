package levee.proxy.execute;

import java.net.InetAddress;
import java.util.concurrent.CompletableFuture;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.ReplySummary;
import levee.proxy.dispatch.Caller;

/** One client, and the encoding in which it gets its answer. */
record Recipient(ResultSink sink, Encoding encoding, Caller caller) implements Recipients {
  static Recipient of(QueryRequest request, Caller caller, ResultSink sink) {
    return new Recipient(sink, request.encoding(), caller);
  }

  @Override
  public boolean isOpen() {
    return sink.isOpen();
  }

  @Override
  public InetAddress address() {
    return caller.address();
  }

  @Override
  public Form fix() {
    return new Form(encoding, sink);
  }

  @Override
  public CompletableFuture<ReplySummary> deliver(SpooledReply reply) {
    try (reply) {
      return reply.sendTo(this);
    }
  }
}
