package levee.proxy.door.pb;

import levee.protocol.wire.Request;
import levee.proxy.plan.Refusal;

/** A request that is refused on sight. */
final class RefusedExchange extends Exchange {
  private final Refusal refusal;

  RefusedExchange(Client client, Inbound.Frame frame, Request request, Refusal refusal) {
    super(client, frame, request);
    this.refusal = refusal;
  }

  @Override
  void start() {
    refuse(refusal);
  }
}
