package levee.proxy.door.pb;

import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import levee.protocol.wire.Coverage;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.Logins;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.ReplyKind;
import levee.protocol.wire.Request;
import levee.protocol.wire.RequestReader;
import levee.proxy.metrics.Metrics;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;
import org.jspecify.annotations.Nullable;

/** Reads what each frame asks for, and chooses the exchange that deals with it. */
public final class Exchanges {
  private final RequestReader reader;
  private final Supplier<RelaySettings> settings;
  private final SqlHandlers sql;
  private final @Nullable ClientSecurity door;
  private final DoorMetrics metrics;
  private final Map<UnpricedKind, UnpricedRequestLimiter> gates = new EnumMap<>(UnpricedKind.class);

  /** The door is null unless the cluster is secured. */
  public Exchanges(
      ClientLimits limits,
      Supplier<RelaySettings> settings,
      SqlHandlers sql,
      @Nullable ClientSecurity door,
      Metrics metrics) {
    this.reader = new RequestReader(limits.inflatedBytes());
    this.settings = settings;
    this.sql = sql;
    this.door = door;
    this.metrics = new DoorMetrics(metrics);
    for (UnpricedKind kind : UnpricedKind.values()) {
      gates.put(kind, new UnpricedRequestLimiter(kind, settings));
    }
  }

  AuthState firstStanding() {
    return door == null ? new AuthState.Anyone() : new AuthState.BeforeTls();
  }

  /** {@code last} says that the client has sent nothing after this frame. */
  Exchange open(Client client, Inbound.Frame frame, boolean last) {
    if (client.standing() instanceof AuthState.Stranger stranger) {
      return atTheDoor(client, frame, stranger, last);
    }
    Request request = reader.read(frame.bytes());
    metrics.onRequest(request);
    if (client.standing() instanceof AuthState.LoggedIn in && in.user().needsNoPassword()) {
      return new RefusedExchange(client, frame, request, LoginExchange.trustedSource());
    } else if (request instanceof Request.Query query) {
      return new QueryExchange(client, frame, query, metrics, sql);
    } else if (request instanceof Request.Put || request instanceof Request.Delete) {
      return new WriteExchange(client, frame, request, metrics, sql.changes());
    } else if (request instanceof Request.Other other && other.unpricedScan()) {
      UnpricedRequestLimiter gate =
          Objects.requireNonNull(gates.get(UnpricedKind.of(other.code())));
      return new UnpricedExchange(client, frame, request, metrics, gate, observing());
    } else if (Coverage.isRequest(request.code())) {
      return new CoverageExchange(client, frame, request, metrics, sql.coverRoutes());
    } else if (request.code() == MessageCode.START_TLS) {
      return new UnguardedTlsExchange(client, frame, request, metrics);
    } else if (request instanceof Request.Malformed malformed) {
      Refusal refusal = Refusal.of(RefusalReason.HARMFUL, malformed.error());
      if (!observing()) {
        return new RefusedExchange(client, frame, request, refusal);
      }
      client.noteWouldRefuse(refusal);
    }
    return new PlainExchange(client, frame, request, metrics);
  }

  /** Only the code is read of what a stranger sends. */
  private Exchange atTheDoor(
      Client client, Inbound.Frame frame, AuthState.Stranger stranger, boolean last) {
    ClientSecurity secured = Objects.requireNonNull(door);
    int code = Frames.code(frame.bytes());
    Request request = new Request.Other(code, Encoding.PROTOBUF, ReplyKind.SINGLE, false);
    metrics.onRequest(request);
    return code == Logins.CODE && stranger instanceof AuthState.BeforeLogin beforeLogin
        ? new LoginExchange(client, frame, request, metrics, beforeLogin, secured.users())
        : new StrangerExchange(client, frame, request, stranger, secured.tls(), last);
  }

  private boolean observing() {
    return settings.get().guard().observing();
  }
}
