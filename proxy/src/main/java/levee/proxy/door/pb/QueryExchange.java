package levee.proxy.door.pb;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import levee.protocol.sql.Statement;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.ReplySummary;
import levee.protocol.wire.Request;
import levee.protocol.wire.RiakError;
import levee.proxy.cluster.NodeException;
import levee.proxy.cluster.Topology;
import levee.proxy.execute.SpooledReply;
import levee.proxy.execute.Transcoding;
import levee.proxy.plan.Refusal;
import levee.proxy.query.Inquiry;
import levee.proxy.query.RowChange;
import levee.proxy.query.Ticket;
import levee.proxy.query.Verdict;
import org.jspecify.annotations.Nullable;

/** An SQL statement. Every try, the first or a later one, begins with the guard's verdict. */
final class QueryExchange extends Forwarding {
  /** Later queries shrink a heap of this size in Riak. A larger one stays until it is closed. */
  private static final long MAX_KEPT_BYTES = 1_500_000;

  private final Request.Query query;
  private final SqlHandlers handlers;
  private final DoorMetrics metrics;
  private final long startNanos = System.nanoTime();
  private @Nullable Inquiry inquiry;
  private @Nullable Ticket ticket;
  private Supplier<Verdict.@Nullable Slice> ifRiakRefuses = () -> null;
  private @Nullable CompletableFuture<SpooledReply> slicing;
  private @Nullable Statement statement;
  private @Nullable RowChange change;

  QueryExchange(
      Client client,
      Inbound.Frame frame,
      Request.Query query,
      DoorMetrics metrics,
      SqlHandlers handlers) {
    super(client, frame, query, metrics);
    this.query = query;
    this.metrics = metrics;
    this.handlers = handlers;
  }

  @Override
  void route(int avoided) {
    int node = handlers.coverRoutes().nodeFor(query.cover());
    if (node == Topology.NONE || node == avoided) {
      node = client.link().home(avoided);
    }
    inquiry = new Inquiry(query, client.address(), client.standing().access(), node);
    if (client.hasLeft()) {
      inquiry.withdraw();
    }
    when(
        handlers.guard().decide(inquiry),
        verdict -> onVerdict(verdict, avoided),
        this::onWithdrawn);
  }

  private void onVerdict(Verdict verdict, int avoided) {
    if (verdict instanceof Verdict.Admit admit) {
      ifRiakRefuses = admit.ifRiakRefuses();
      onAdmitted(admit.ticket());
    } else if (verdict instanceof Verdict.Pass pass) {
      statement = pass.statement();
      change = pass.change();
      sendToHome(avoided);
    } else if (verdict instanceof Verdict.Slice slice) {
      slice(slice);
    } else if (verdict instanceof Verdict.Forbid forbid) {
      answer(forbid.error(), Encoding.PROTOBUF);
    } else {
      answer(((Verdict.Refuse) verdict).error(), query.encoding());
    }
  }

  private void onWithdrawn(Throwable failure) {
    if (failure instanceof CancellationException) {
      drop();
    } else {
      onFault(failure);
    }
  }

  private void onAdmitted(Ticket admitted) {
    ticket = admitted;
    statement = admitted.scan().select();
    if (!client.channel().isActive() || (client.hasLeft() && admitted.isHeavy())) {
      drop();
      return;
    }
    metrics.onAdmitted(System.nanoTime() - startNanos);
    if (admitted.upstream() == query.encoding()) {
      sendTo(admitted.node());
    } else {
      sendingTo(admitted.node());
      when(
          handlers.transcoding().run(client.link(), admitted.node(), query),
          transcoded -> onTranscoded(admitted, transcoded),
          this::onNotTranscoded);
    }
  }

  private void onTranscoded(Ticket admitted, Transcoding.Outcome transcoded) {
    ticket = null;
    retireIfBloated(Encoding.TTB, transcoded.upstream());
    admitted.onReply(transcoded.upstream());
    if (slicedInstead(transcoded.upstream())) {
      transcoded.reply().close();
    } else {
      send(transcoded.reply());
    }
  }

  private boolean slicedInstead(ReplySummary summary) {
    int code = summary.error() == null ? 0 : summary.error().code();
    Verdict.Slice slice =
        code == RiakError.RESULT_TOO_BIG || code == RiakError.TOO_MANY_QUANTA
            ? ifRiakRefuses.get()
            : null;
    if (slice != null) {
      slice(slice);
    }
    return slice != null;
  }

  private void slice(Verdict.Slice slice) {
    if (client.hasLeft()) {
      drop();
      return;
    }
    slicing = handlers.slicer().run(client.link(), slice.scan(), query.encoding(), slice.client());
    when(slicing, this::onSliced, this::onWithdrawn);
  }

  private void onSliced(SpooledReply reply) {
    // Any of the slices may have bloated the connection to its node.
    client.link().hangUpAll();
    send(reply);
  }

  private void onNotTranscoded(Throwable failure) {
    if (failure instanceof NodeException lost) {
      onFailure(lost);
    } else {
      onFault(failure);
    }
  }

  private void send(SpooledReply reply) {
    metrics.onAnswered(System.nanoTime() - startNanos);
    when(reply.sendTo(client.channel()), sent -> finish(), failure -> drop());
  }

  @Override
  Resend resend() {
    return Resend.of(statement);
  }

  @Override
  void onPassing() {
    if (ticket != null) {
      ticket.onLargeReplyBegun();
    }
  }

  @Override
  void onReply(ReplySummary summary) {
    retireIfBloated(query.encoding(), summary);
    Ticket answered = ticket;
    if (answered != null) {
      ticket = null;
      answered.onReply(summary);
      if (!slicedInstead(summary)) {
        deliver();
        metrics.onAnswered(System.nanoTime() - startNanos);
      }
    } else if (statement instanceof Statement.CreateTable create
        && wasResent()
        && Changes.foundTable(summary)) {
      when(handlers.changes().exists(create), this::onTableChecked, failure -> deliver());
    } else {
      if (statement != null && summary.error() == null) {
        handlers.changes().onDone(statement, change);
      }
      deliver();
    }
  }

  /** The connection's process in Riak keeps 50 times a protobuf reply, and 4 times a TTB one. */
  private void retireIfBloated(Encoding upstream, ReplySummary summary) {
    if (summary.bytes() * (upstream == Encoding.PROTOBUF ? 50 : 4) > MAX_KEPT_BYTES) {
      client.link().hangUp();
    }
  }

  private void onTableChecked(boolean same) {
    if (same) {
      deliverInstead(Changes.createdReply(client.channel().alloc(), query.encoding()));
    } else {
      deliver();
    }
  }

  @Override
  @Nullable Refusal onLost(NodeException failure) {
    Ticket lost = ticket;
    ticket = null;
    return lost != null && lost.onLost(failure)
        ? lost(failure, "this large query may have been the cause, so it was not sent again")
        : null;
  }

  @Override
  void onClientLeft() {
    if (inquiry != null) {
      inquiry.withdraw();
    }
    if (slicing != null) {
      slicing.cancel(false);
    }
    super.onClientLeft();
  }

  @Override
  void onFinished() {
    super.onFinished();
    if (ticket != null) {
      ticket.onDropped();
    }
  }
}
