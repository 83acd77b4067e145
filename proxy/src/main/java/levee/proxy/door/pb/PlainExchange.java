package levee.proxy.door.pb;

import levee.protocol.wire.Frames;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.ReplySummary;
import levee.protocol.wire.Request;
import levee.protocol.wire.RiakError;

/** A request that is not priced: it goes straight to its client's node. */
class PlainExchange extends Forwarding {
  private static final int SET_CLIENT_ID = 5;

  PlainExchange(Client client, Inbound.Frame frame, Request request, DoorMetrics metrics) {
    super(client, frame, request, metrics);
  }

  @Override
  final void route(int avoided) {
    sendToHome(avoided);
  }

  @Override
  final Resend resend() {
    return Resend.of(request);
  }

  @Override
  void onReply(ReplySummary summary) {
    RiakError error = summary.error();
    if (error == null && request.code() == SET_CLIENT_ID) {
      client.link().remember(frame());
    }
    if (wasResent()
        && resend() == Resend.DELETE
        && error != null
        && error.code() == RiakError.NOT_FOUND) {
      deliverInstead(Frames.empty(client.channel().alloc(), MessageCode.TS_DELETE_REPLY));
    } else {
      deliver();
    }
  }
}
