package levee.proxy.admin;

import com.google.protobuf.ByteString;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Locale;
import java.util.function.LongSupplier;
import levee.model.ledger.Claim;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Request;
import levee.proxy.cluster.Access;
import levee.proxy.config.Network;
import levee.proxy.query.Guard;
import levee.proxy.query.Inquiry;

/** {@code POST /api/v1/explain?encoding=pb|ttb&client=ADDRESS}, with the SQL as the body. */
public final class ExplainRoute implements AdminServer.Handler {
  private static final Duration MAX_WAIT = Duration.ofSeconds(8);

  private final Guard guard;
  private final LongSupplier clock;

  public ExplainRoute(Guard guard, LongSupplier clock) {
    this.guard = guard;
    this.clock = clock;
  }

  @Override
  public AdminResponse handle(AdminRequest request) {
    if (request.body().length == 0) {
      throw new AdminException(400, "send the SQL as the request's body");
    }
    Encoding encoding =
        request.parameter("encoding", ExplainRoute::encoding).orElse(Encoding.PROTOBUF);
    InetAddress client =
        request.parameter("client", Network::address).orElse(InetAddress.getLoopbackAddress());
    Request.Query query = new Request.Query(encoding, ByteString.copyFrom(request.body()), null);
    long deadline = clock.getAsLong() + MAX_WAIT.toNanos();
    return AdminResponse.json(
        guard.explain(new Inquiry(query, client, Access.ALL, Claim.ANY_NODE), deadline).join());
  }

  private static Encoding encoding(String name) {
    return switch (name.toLowerCase(Locale.ROOT)) {
      case "pb" -> Encoding.PROTOBUF;
      case "ttb" -> Encoding.TTB;
      default -> throw new IllegalArgumentException("write pb or ttb");
    };
  }
}
