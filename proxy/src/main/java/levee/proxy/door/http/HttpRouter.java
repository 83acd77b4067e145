package levee.proxy.door.http;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.google.protobuf.ByteString;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpStatusClass;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import levee.protocol.schema.RiakVersion;
import levee.protocol.sql.Statement;
import levee.protocol.wire.RiakError;
import levee.proxy.cluster.Failures;
import levee.proxy.cluster.NodeConnections;
import levee.proxy.cluster.RiakUser;
import levee.proxy.cluster.Topology;
import levee.proxy.dispatch.Caller;
import levee.proxy.door.ClientLimits;
import levee.proxy.door.LoginCheck;
import levee.proxy.door.UnpricedKind;
import levee.proxy.execute.Destination;
import levee.proxy.execute.QueryRequest;
import levee.proxy.execute.Resend;
import levee.proxy.metrics.Metrics;
import levee.proxy.plan.RefusalReason;
import levee.proxy.plan.RefusedException;
import levee.proxy.query.QueryOutcome;
import levee.proxy.query.ReadStatement;
import levee.proxy.query.WriteRecorder;
import org.jspecify.annotations.Nullable;

/** Reads what each request asks for, and hands it to what deals with that. */
final class HttpRouter {
  private final ClientLimits limits;
  private final HttpDoor.Parts parts;
  private final PassThrough nodes;
  private final @Nullable BasicLogin login;
  private final Metrics.Counter statements;
  private final Metrics.Counter writes;
  private final Metrics.Counter others;

  HttpRouter(ClientLimits limits, int nodePort, HttpDoor.Parts parts, Metrics metrics) {
    this.limits = limits;
    this.parts = parts;
    this.nodes = new PassThrough(parts.connector(), nodePort, parts.forwarder());
    HttpDoor.Security security = parts.security();
    this.login =
        security == null
            ? null
            : new BasicLogin(
                parts.connector(), parts.forwarder(), new LoginCheck(security.trust()));
    var requests =
        metrics.counters("levee_http_requests_total", "Requests read from HTTP clients.", "kind");
    statements = requests.labels("sql");
    writes = requests.labels("ts_write");
    others = requests.labels("other");
  }

  /**
   * Completes on the client's event loop once the reply is written. A refusal is thrown, or fails
   * the future, as an {@link HttpError} or a {@link RefusedException}.
   */
  CompletableFuture<?> handle(Exchange exchange) {
    exchange.requireReadable();
    Route route = Route.of(exchange.head().method().name(), exchange.head().uri());
    boolean statement = route.kind() == Route.Kind.STATEMENT;
    (statement ? statements : route.kind() == Route.Kind.TS_WRITE ? writes : others).increment();
    if (login == null) {
      return statement ? run(exchange, route, null) : relay(exchange, route);
    }
    if (!exchange.client().usesTls()) {
      throw new HttpError(
          HttpResponseStatus.UPGRADE_REQUIRED,
          RefusalReason.NO_TLS,
          "Riak's security is on, so this port takes only HTTPS");
    }
    if (!statement && !exchange.head().headers().contains(HttpHeaderNames.AUTHORIZATION)) {
      return relay(exchange, route);
    }
    return login.logIn(exchange).thenCompose(user -> relayOrRun(exchange, route, user));
  }

  private CompletableFuture<?> relayOrRun(Exchange exchange, Route route, RiakUser user) {
    return route.kind() == Route.Kind.STATEMENT
        ? runIfAdmitted(exchange, route, user)
        : relay(exchange, route);
  }

  /** Over HTTP, Riak checks each request's password, and the source of the client's own address. */
  private CompletableFuture<?> runIfAdmitted(Exchange exchange, Route route, RiakUser user) {
    return nodes.ping(exchange).thenCompose(reply -> onPing(exchange, route, user, reply));
  }

  private CompletableFuture<?> onPing(
      Exchange exchange, Route route, RiakUser user, NodeReply reply) {
    if (reply.status() == HttpResponseStatus.OK.code()) {
      return run(exchange, route, user);
    } else if (reply.status() == HttpResponseStatus.UNAUTHORIZED.code()) {
      throw BasicLogin.unauthorized();
    }
    reply.finish();
    return completedFuture(null);
  }

  private CompletableFuture<?> run(Exchange exchange, Route route, @Nullable RiakUser user) {
    QueryHeaders.check(exchange);
    return exchange.hold(limits.frameBytes()).thenCompose(held -> runHeld(exchange, route, user));
  }

  private CompletableFuture<?> runHeld(Exchange exchange, Route route, @Nullable RiakUser user) {
    if (!exchange.bodyEnded()) {
      throw new RefusedException(
          RefusalReason.OVER_LIMIT,
          "too many large requests are under way (limits.buffered_size); send it again");
    }
    HttpCaller client = exchange.client();
    NodeConnections connections = client.connections();
    var caller =
        new Caller(
            client.address(), user, connections, connections.home(Topology.NONE), client.leaving());
    JsonReply sink = new JsonReply(exchange);
    return parts
        .queries()
        .run(QueryRequest.forJson(exchange.held()), caller, sink)
        .thenCompose(
            outcome ->
                outcome instanceof QueryOutcome.PassOn relayed
                    ? passOn(exchange, route, relayed, caller)
                        .exceptionallyCompose(
                            failure ->
                                isForGoneVersion(failure, relayed, connections)
                                    ? runHeld(exchange, route, user).thenAccept(done -> {})
                                    : failedFuture(failure))
                    : completedFuture(outcome)
                        .thenAccept(ended -> render(exchange, ended, sink.error())));
  }

  /** Whether the statement found no node only because all that are left have another version. */
  private static boolean isForGoneVersion(
      Throwable failure, QueryOutcome.PassOn statement, NodeConnections connections) {
    List<RiakVersion> left = connections.versions();
    return Failures.unwrap(failure) instanceof RefusedException refused
        && refused.refusal().reason() == RefusalReason.NO_NODE
        && !left.isEmpty()
        && !left.contains(statement.destination().version());
  }

  private void render(Exchange exchange, QueryOutcome outcome, @Nullable RiakError error) {
    if (outcome instanceof QueryOutcome.Refused refused) {
      exchange.answer(Replies.refusal(refused.refusal(), refused.id()));
    } else if (outcome instanceof QueryOutcome.Forbidden forbidden) {
      exchange.answer(Replies.riaksError(forbidden.error(), forbidden.table()));
    } else if (error != null && outcome instanceof QueryOutcome.Answered answered) {
      exchange.answer(Replies.riaksError(error, answered.table()));
    } else {
      exchange.endBody();
    }
  }

  private CompletableFuture<Void> passOn(
      Exchange exchange, Route route, QueryOutcome.PassOn outcome, Caller caller) {
    ReadStatement.Relayed read = outcome.read();
    if (read == null) {
      return nodes
          .send(exchange, route, outcome.destination(), Resend.NEVER)
          .thenAccept(NodeReply::finish);
    }
    return nodes
        .send(exchange, route, outcome.destination(), Resend.of(read.statement()))
        .whenComplete(
            (reply, failure) -> {
              if (failure != null || HttpStatusClass.SERVER_ERROR.contains(reply.status())) {
                read.onDoubt().run();
              } else if (reply.status() == HttpResponseStatus.OK.code()) {
                read.onSuccess().run();
              }
            })
        .thenCompose(
            reply ->
                (reply.isHeld() && read.statement() instanceof Statement.CreateTable create
                        ? parts.queries().hasTableOf(create, caller)
                        : completedFuture(false))
                    .thenAccept(worked -> finish(exchange, reply, worked)));
  }

  private CompletableFuture<?> relay(Exchange exchange, Route route) {
    return exchange.hold(PassThrough.HELD_BYTES).thenCompose(held -> sendInTurn(exchange, route));
  }

  private CompletableFuture<?> sendInTurn(Exchange exchange, Route route) {
    UnpricedKind scan = route.scan();
    return scan == null
        ? send(exchange, route)
        : parts.scans().run(scan, exchange.client(), () -> send(exchange, route));
  }

  private CompletableFuture<?> send(Exchange exchange, Route route) {
    return (route.kind() == Route.Kind.TS_WRITE
            ? write(exchange, route, Objects.requireNonNull(route.table()))
            : nodes.send(exchange, route, Destination.ANY_NODE, route.resend()))
        .thenAccept(reply -> finish(exchange, reply, reply.heldText().equals("Key not found")));
  }

  private CompletableFuture<NodeReply> write(Exchange exchange, Route route, String table) {
    WriteRecorder recorder = parts.queries().writes();
    if (route.isPut()) {
      exchange.keepBody();
      recorder.beforeJsonPut(table, exchange.held());
    }
    return nodes
        .send(exchange, route, Destination.ANY_NODE, route.resend())
        .whenComplete(
            (reply, failure) -> {
              ByteString body = exchange.keptBody();
              if (failure == null
                  && body != null
                  && reply.status() == HttpResponseStatus.OK.code()) {
                recorder.onJsonPut(table, body);
              } else if (failure != null
                  || reply.status() != HttpResponseStatus.UNAUTHORIZED.code()) {
                recorder.onUnreadWrite(table, route.resend() == Resend.DELETE);
              }
            });
  }

  /** A delete or a CREATE TABLE that was resent can fail because the first try has worked. */
  private static void finish(Exchange exchange, NodeReply reply, boolean workedBefore) {
    if (workedBefore) {
      exchange.answer(Replies.success());
    } else {
      reply.finish();
    }
  }
}
