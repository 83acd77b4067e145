package levee.proxy.door.pb;

import io.netty.handler.ssl.SslContext;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.Request;

/** Any request but a login from a client that is not logged in. No node hears of it. */
final class StrangerExchange extends Exchange {
  private final AuthState.Stranger standing;
  private final SslContext tls;
  private final boolean last;

  /** {@code last} says that the client has sent nothing after this request. */
  StrangerExchange(
      Client client,
      Inbound.Frame frame,
      Request request,
      AuthState.Stranger standing,
      SslContext tls,
      boolean last) {
    super(client, frame, request);
    this.standing = standing;
    this.tls = tls;
    this.last = last;
  }

  @Override
  void start() {
    if (!(standing instanceof AuthState.BeforeTls) || request.code() != MessageCode.START_TLS) {
      answer(standing.demand(), Encoding.PROTOBUF);
    } else if (!last) {
      // Plain bytes behind StartTLS, which anyone on the path could add, must not pass for secure.
      drop();
    } else {
      // The context is one that lets the first write, this acknowledgement, out in the clear.
      client.channel().pipeline().addFirst(tls.newHandler(client.channel().alloc()));
      client.write(Frames.empty(client.channel().alloc(), MessageCode.START_TLS));
      client.advanceTo(new AuthState.BeforeLogin(0));
      finish();
    }
  }
}
