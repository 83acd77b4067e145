package levee.proxy.door.pb;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.netty.buffer.ByteBuf;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import levee.protocol.wire.Coverage;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.ReplyKind;
import levee.protocol.wire.Request;
import levee.protocol.wire.RequestReader;
import levee.protocol.wire.RiakError;
import levee.proxy.cluster.ConnectionChoice;
import levee.proxy.cluster.Failures;
import levee.proxy.cluster.RiakUser;
import levee.proxy.cluster.Topology;
import levee.proxy.dispatch.Caller;
import levee.proxy.door.ClientLimits;
import levee.proxy.door.LoginCheck;
import levee.proxy.door.RelaySettings;
import levee.proxy.door.UnpricedKind;
import levee.proxy.door.UnpricedLimiters;
import levee.proxy.execute.Destination;
import levee.proxy.execute.Forwarder;
import levee.proxy.execute.QueryRequest;
import levee.proxy.execute.ReplyRelay;
import levee.proxy.execute.Resend;
import levee.proxy.metrics.Metrics;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;
import levee.proxy.plan.RefusedException;
import levee.proxy.query.QueryOutcome;
import levee.proxy.query.QueryRunner;
import org.jspecify.annotations.Nullable;

/** Reads what each frame asks for, and hands it to what deals with that. */
public final class RequestRouter {
  private static final int SET_CLIENT_ID = 5;

  /**
   * What requests are handed to.
   *
   * @param security null unless the cluster is secured
   */
  public record Parts(
      QueryRunner queries,
      Forwarder forwarder,
      CoverRoutes covers,
      BlobGets gets,
      UnpricedLimiters scans,
      @Nullable ClientSecurity security) {}

  private final RequestReader reader;
  private final Supplier<RelaySettings> settings;
  private final Parts parts;
  private final Metrics.Counter statements;
  private final Metrics.Counter writes;
  private final Metrics.Counter others;

  public RequestRouter(
      ClientLimits limits, Supplier<RelaySettings> settings, Parts parts, Metrics metrics) {
    this.reader = new RequestReader(limits.inflatedBytes());
    this.settings = settings;
    this.parts = parts;
    var requests = metrics.counters("levee_requests_total", "Requests read from clients.", "kind");
    statements = requests.labels("sql");
    writes = requests.labels("ts_write");
    others = requests.labels("other");
  }

  AuthState firstAuthState() {
    return parts.security() == null ? new AuthState.Anyone() : new AuthState.BeforeTls();
  }

  /**
   * Completes on the client's event loop once the reply is written, and the frame may then be
   * released. If it fails, the connection must end.
   *
   * @param last whether the client has sent nothing after this frame
   */
  CompletableFuture<?> handle(ProtobufClient client, ByteBuf frame, boolean last) {
    if (client.auth() instanceof AuthState.Unauthenticated state) {
      others.increment();
      ClientSecurity security = Objects.requireNonNull(parts.security());
      return renderRefusal(security.handle(client, state, frame, last), client, Encoding.PROTOBUF);
    }
    Request request = reader.read(frame);
    if (client.auth() instanceof AuthState.LoggedIn in && in.user().needsNoPassword()) {
      others.increment();
      return renderRefusal(failedFuture(LoginCheck.trustedSource()), client, request.encoding());
    }
    if (request instanceof Request.Query query) {
      statements.increment();
      return run(client, new QueryRequest(query, frame::retainedDuplicate));
    }
    return renderRefusal(relay(client, request, frame), client, request.encoding());
  }

  private static Caller caller(ProtobufClient client, int preferredNode) {
    RiakUser user = client.auth() instanceof AuthState.LoggedIn in ? in.user() : null;
    int node =
        preferredNode != Topology.NONE ? preferredNode : client.connections().home(Topology.NONE);
    return new Caller(client.address(), user, client.connections(), node, client.leaving());
  }

  private CompletableFuture<?> run(ProtobufClient client, QueryRequest request) {
    Caller caller = caller(client, parts.covers().nodeFor(request.query().cover()));
    return parts
        .queries()
        .run(request, caller, client)
        .thenAccept(
            outcome -> {
              if (outcome instanceof QueryOutcome.Refused refused) {
                client.write(refused.refusal().toError(refused.id()), request.encoding());
              } else if (outcome instanceof QueryOutcome.Forbidden forbidden) {
                // Riak sends these in protobuf only.
                client.write(forbidden.error(), Encoding.PROTOBUF);
              }
            });
  }

  private static CompletableFuture<?> renderRefusal(
      CompletableFuture<?> handled, ProtobufClient client, Encoding encoding) {
    return handled.exceptionally(
        failure -> {
          if (!(Failures.unwrap(failure) instanceof RefusedException refused)) {
            throw new CompletionException(Failures.unwrap(failure));
          }
          client.refuse(refused.refusal(), encoding);
          return null;
        });
  }

  private CompletableFuture<?> relay(ProtobufClient client, Request request, ByteBuf frame) {
    if (request instanceof Request.Put || request instanceof Request.Delete) {
      writes.increment();
      return write(client, request, frame);
    }
    others.increment();
    if (request instanceof Request.Other other && other.unpricedScan()) {
      return parts
          .scans()
          .run(
              UnpricedKind.of(other.code()),
              client,
              () -> forward(client, request, frame, Destination.ANY_NODE, Forwarder.Review.NONE));
    }
    if (request instanceof Request.Other && request.code() == MessageCode.TS_GET) {
      return parts
          .gets()
          .answer(
              client,
              caller(client, Topology.NONE),
              frame,
              () -> forward(client, request, frame, Destination.ANY_NODE, Forwarder.Review.NONE));
    }
    if (request instanceof Request.CoveragePlan plan) {
      return parts
          .queries()
          .readPlan(plan, caller(client, Topology.NONE))
          .thenCompose(
              read -> forwardUnless(read.objection(), client, request, frame, read.destination()));
    }
    Optional<Refusal> objection =
        request instanceof Request.Malformed malformed
            ? Optional.of(Refusal.of(RefusalReason.HARMFUL, malformed.error()))
            : Optional.empty();
    return forwardUnless(objection, client, request, frame, Destination.ANY_NODE);
  }

  /** The objection says why a request that is no statement must not reach a node. */
  private CompletableFuture<?> forwardUnless(
      Optional<Refusal> objection,
      ProtobufClient client,
      Request request,
      ByteBuf frame,
      Destination destination) {
    if (objection.isPresent()) {
      if (!settings.get().queries().access(null, client.address()).observing()) {
        return failedFuture(new RefusedException(objection.get()));
      }
      client.noteWouldRefuse(objection.get());
    }
    return forward(
        client,
        request,
        frame,
        destination,
        (summary, reply, resent) -> {
          if (summary.error() == null) {
            onSuccess(client, request, frame, reply);
          }
          return completedFuture(null);
        });
  }

  private CompletableFuture<?> forward(
      ProtobufClient client,
      Request request,
      ByteBuf frame,
      Destination destination,
      Forwarder.Review review) {
    ReplyRelay.Hold hold =
        request.replyKind() == ReplyKind.STREAM ? ReplyRelay.Hold.NOTHING : ReplyRelay.Hold.SMALL;
    var forwarded =
        new Forwarder.Forwarded(
            frame::retainedDuplicate,
            ConnectionChoice.of(request),
            request.replyKind(),
            Resend.of(request),
            Coverage.isRequest(request.code()) ? ReplyRelay.Hold.WHOLE : hold,
            destination);
    return parts.forwarder().forward(forwarded, client.connections(), client, review);
  }

  private CompletableFuture<?> write(ProtobufClient client, Request request, ByteBuf frame) {
    Forwarder.Review review =
        (summary, reply, resent) -> {
          parts.queries().writes().onWrite(frame, summary);
          RiakError error = summary.error();
          // A delete that was resent and finds nothing has worked the first time.
          if (resent
              && request instanceof Request.Delete
              && error != null
              && error.code() == RiakError.NOT_FOUND) {
            reply.replace(Frames.empty(client.channel().alloc(), MessageCode.TS_DELETE_REPLY));
          }
          return completedFuture(null);
        };
    parts.queries().writes().beforeWrite(frame);
    return forward(client, request, frame, Destination.ANY_NODE, review)
        .whenComplete(
            (written, failure) -> {
              if (failure != null) {
                parts.queries().writes().onWrite(frame, null);
              }
            });
  }

  private void onSuccess(ProtobufClient client, Request request, ByteBuf frame, ReplyRelay reply) {
    if (request.code() == SET_CLIENT_ID) {
      client.connections().remember(frame);
    } else if (Coverage.isRequest(request.code())) {
      reply.replace(
          parts.covers().redirect(Objects.requireNonNull(reply.held()), client.reached()));
    } else if (request.code() == MessageCode.START_TLS) {
      // Levee could read nothing inside the tunnel. A node without security declines by itself.
      client.connections().disconnect();
      throw new RefusedException(
          RefusalReason.NO_TLS,
          "STARTTLS is not allowed: this Levee has no certificate (security.cert_file)");
    }
  }
}
