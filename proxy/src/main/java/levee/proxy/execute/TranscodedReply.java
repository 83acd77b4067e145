package levee.proxy.execute;

import io.netty.buffer.ByteBuf;
import io.netty.channel.EventLoop;
import java.util.concurrent.CompletableFuture;
import levee.protocol.merge.Merger;
import levee.protocol.wire.ReplySummary;
import levee.proxy.cluster.NodeException;

/** A reply that the node sends in TTB, and each recipient gets as Riak would have encoded it. */
final class TranscodedReply implements PendingReply {
  private final ResultFeed feed;
  private final Recipients recipients;

  TranscodedReply(Spool spool, Recipients recipients, EventLoop loop) {
    ResultBuilder builder = new ResultBuilder(spool, recipients, Merger::allRows);
    builder.begin();
    this.feed = new ResultFeed(spool, builder, loop);
    this.recipients = recipients;
  }

  @Override
  public void onChunk(ByteBuf chunk, Flow flow) {
    feed.onChunk(chunk, flow);
  }

  @Override
  public CompletableFuture<?> finish(ReplySummary summary) {
    return feed.endPart(summary)
        .thenCompose(part -> feed.finish())
        .thenCompose(recipients::deliver);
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
