package levee.proxy.execute;

import io.netty.buffer.ByteBuf;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import levee.protocol.result.ReplyFormat;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.ReplySummary;
import levee.proxy.cluster.NodeException;
import levee.proxy.dispatch.PricedQuery;
import levee.proxy.dispatch.QueryProgress;
import levee.proxy.plan.Size;
import org.jspecify.annotations.Nullable;

/**
 * One try at sending the client's own statement. Others may join until it is sent, so only then is
 * it known whether the reply can be relayed. A reply for several is asked for in TTB, from which
 * every encoding can be made, and which never costs the node more than was reserved.
 */
final class WholeQuery implements PendingReply {
  private final QueryExecutor shared;
  private final Assessment assessment;
  private final QueryRequest request;
  private final Recipients recipients;
  private Size size;
  private @Nullable PendingReply reply;

  WholeQuery(
      QueryExecutor shared,
      Assessment assessment,
      QueryRequest request,
      Size size,
      Recipients recipients) {
    this.shared = shared;
    this.assessment = assessment;
    this.request = request;
    this.size = size;
    this.recipients = recipients;
  }

  /** The request, at the moment when a node's connection takes it. */
  ByteBuf frame() {
    Recipients.Form form = recipients.fix();
    ResultSink sink = form.onlySink();
    if (sink == null && size.upstream() != Encoding.TTB) {
      size = assessment.size(Encoding.TTB, size.probeTime());
    }
    reply =
        sink != null
                && form.format()
                    .equals(new ReplyFormat.Frame(form.format().version(), size.upstream()))
            ? new ReplyRelay(sink, ReplyRelay.Hold.SMALL)
            : new TranscodedReply(shared.spool, recipients, assessment.caller().loop());
    QueryProgress progress = assessment.caller().progress();
    progress.onSized(size);
    progress.onStage(QueryProgress.Stage.SENT_WHOLE);
    return request.frameIn(size.upstream());
  }

  PricedQuery.Usage usage(ReplySummary summary) {
    PricedQuery.Usage usage = shared.feedback.onReply(size, summary);
    assessment.caller().progress().onRepriced(usage.price().bytes());
    return usage;
  }

  @Override
  public void onChunk(ByteBuf chunk, Flow flow) {
    Objects.requireNonNull(reply).onChunk(chunk, flow);
  }

  @Override
  public void onLull() {
    Objects.requireNonNull(reply).onLull();
  }

  @Override
  public CompletableFuture<?> finish(ReplySummary summary) {
    return Objects.requireNonNull(reply).finish(summary);
  }

  @Override
  public void reset(NodeException failure) {
    if (reply != null) {
      reply.reset(failure);
    }
  }

  @Override
  public void discard() {
    if (reply != null) {
      reply.discard();
    }
  }
}
