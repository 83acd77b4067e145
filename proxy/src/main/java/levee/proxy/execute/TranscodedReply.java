package levee.proxy.execute;

import io.netty.buffer.ByteBuf;
import io.netty.channel.EventLoop;
import java.util.concurrent.CompletableFuture;
import levee.protocol.merge.Merger;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.ReplySummary;
import levee.proxy.cluster.NodeException;

/** A reply that the node sends in TTB, and the client gets as Riak would have encoded it. */
final class TranscodedReply implements PendingReply {
  private final ResultFeed feed;
  private final ResultSink sink;
  private final EventLoop loop;

  TranscodedReply(Spool spool, Encoding encoding, ResultSink sink, EventLoop loop) {
    this.feed = new ResultFeed(spool, new ResultBuilder(spool, encoding, Merger::allRows), loop);
    this.sink = sink;
    this.loop = loop;
  }

  @Override
  public void onChunk(ByteBuf chunk, Flow flow) {
    feed.onChunk(chunk, flow);
  }

  @Override
  public CompletableFuture<?> finish(ReplySummary summary) {
    return feed.endPart(summary)
        .thenCompose(part -> feed.finish())
        .thenCompose(reply -> reply.sendTo(sink, loop));
  }

  @Override
  public void reset(NodeException failure) {
    discard();
  }

  @Override
  public void discard() {
    feed.discard();
  }
}
