package levee.proxy.execute;

import java.net.InetAddress;
import java.util.concurrent.CompletableFuture;
import levee.protocol.result.ReplyFormat;
import levee.protocol.sql.Scan;
import levee.protocol.wire.ReplySummary;
import levee.proxy.dispatch.Caller;

/** One client, and the format in which it gets its answer. */
record Recipient(ResultSink sink, ReplyFormat format, Caller caller) implements Recipients {
  static Recipient of(QueryRequest request, Scan scan, Caller caller, ResultSink sink) {
    return new Recipient(sink, request.format(scan), caller);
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
    return new Form(format, sink);
  }

  @Override
  public CompletableFuture<ReplySummary> deliver(SpooledReply reply) {
    try (reply) {
      return reply.sendTo(this);
    }
  }
}
