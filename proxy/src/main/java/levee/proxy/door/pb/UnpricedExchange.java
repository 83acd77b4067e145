package levee.proxy.door.pb;

import java.util.concurrent.CompletableFuture;
import levee.protocol.wire.Request;
import org.jspecify.annotations.Nullable;

/** An unpriced scan, which holds a place at its gate until its reply ends. */
final class UnpricedExchange extends PlainExchange {
  private final UnpricedRequestLimiter gate;
  private final boolean observing;
  private @Nullable CompletableFuture<Boolean> turn;
  private boolean entered;

  UnpricedExchange(
      Client client,
      Inbound.Frame frame,
      Request request,
      DoorMetrics metrics,
      UnpricedRequestLimiter gate,
      boolean observing) {
    super(client, frame, request, metrics);
    this.gate = gate;
    this.observing = observing;
  }

  @Override
  void start() {
    if (observing) {
      if (!gate.forceEntry()) {
        client.noteWouldRefuse(gate.refusal());
      }
      onTurn(true);
    } else {
      turn = gate.enter();
      when(turn, this::onTurn, this::onFault);
    }
  }

  private void onTurn(boolean allowed) {
    entered = allowed;
    if (!client.channel().isActive() || (!allowed && client.hasLeft())) {
      drop();
    } else if (allowed) {
      super.start();
    } else {
      refuse(gate.refusal());
    }
  }

  @Override
  void onClientLeft() {
    if (turn != null) {
      turn.complete(false);
    }
    super.onClientLeft();
  }

  @Override
  void onFinished() {
    super.onFinished();
    if (entered) {
      gate.leave();
    }
  }
}
