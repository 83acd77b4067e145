package levee.proxy.relay;

import levee.protocol.wire.Request;
import levee.proxy.verdict.Refusal;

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
