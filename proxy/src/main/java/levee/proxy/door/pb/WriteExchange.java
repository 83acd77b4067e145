package levee.proxy.door.pb;

import levee.protocol.wire.Request;

/** A TS put or delete, whose rows are noted on their way to the node. */
final class WriteExchange extends PlainExchange {
  private final Changes changes;

  WriteExchange(
      Client client, Inbound.Frame frame, Request request, DoorMetrics metrics, Changes changes) {
    super(client, frame, request, metrics);
    this.changes = changes;
  }

  @Override
  void start() {
    // Sending can fail at once and end the exchange, which would release the frame.
    frame().retain();
    try {
      super.start();
      changes.onWrite(frame());
    } finally {
      frame().release();
    }
  }
}
