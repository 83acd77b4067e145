package levee.proxy.door.pb;

import io.netty.buffer.ByteBuf;
import levee.protocol.wire.Coverage;
import levee.protocol.wire.ReplySummary;
import levee.protocol.wire.Request;
import levee.proxy.config.HostPort;

/** A request for a coverage plan, whose addresses would lead the client round the guard. */
final class CoverageExchange extends PlainExchange {
  /** A plan of Riak's most, 10,000 quanta, is about 2.5 MB. */
  private static final int MAX_PLAN_BYTES = 16_000_000;

  private final CoverRoutes routes;

  CoverageExchange(
      Client client,
      Inbound.Frame frame,
      Request request,
      DoorMetrics metrics,
      CoverRoutes routes) {
    super(client, frame, request, metrics);
    this.routes = routes;
  }

  @Override
  int holdBytes() {
    return MAX_PLAN_BYTES;
  }

  /** A plan that cannot be rewritten must not reach the client. */
  @Override
  void onPassing() {
    client.close();
  }

  @Override
  void onReply(ReplySummary summary) {
    ByteBuf plan = held();
    if (plan == null || summary.error() != null) {
      deliver();
      return;
    }
    routes.learn(Coverage.nodes(plan));
    HostPort address = routes.advertised(client.reached());
    deliverInstead(Coverage.redirect(plan.alloc(), plan, address.host(), address.port()));
  }
}
