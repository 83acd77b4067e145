package levee.proxy.admin;

import com.google.protobuf.ByteString;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Locale;
import java.util.function.LongSupplier;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Request;
import levee.proxy.cluster.ServiceAccount;
import levee.proxy.config.Network;
import levee.proxy.dispatch.Caller;
import levee.proxy.query.QueryRunner;

/** {@code POST /api/v1/explain?encoding=pb|ttb&client=ADDRESS}, with the SQL as the body. */
public final class ExplainRoute implements AdminServer.Handler {
  private static final Duration MAX_WAIT = Duration.ofSeconds(8);

  private final QueryRunner queries;
  private final ServiceAccount account;
  private final LongSupplier clock;

  public ExplainRoute(QueryRunner queries, ServiceAccount account, LongSupplier clock) {
    this.queries = queries;
    this.account = account;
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
    Caller caller = Caller.service(account, client).until(clock.getAsLong() + MAX_WAIT.toNanos());
    return AdminResponse.json(queries.explain(query, caller).join());
  }

  private static Encoding encoding(String name) {
    return switch (name.toLowerCase(Locale.ROOT)) {
      case "pb" -> Encoding.PROTOBUF;
      case "ttb" -> Encoding.TTB;
      default -> throw new IllegalArgumentException("write pb or ttb");
    };
  }
}
