package levee.proxy.door.pb;

import io.netty.channel.socket.SocketChannel;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.RiakError;
import levee.proxy.cluster.NodeConnections;
import levee.proxy.door.Client;
import levee.proxy.plan.Refusal;
import levee.proxy.query.VerdictLog;

/** A client of this door, with how far it has got with its login. */
final class ProtobufClient extends Client {
  private AuthState auth;

  ProtobufClient(
      SocketChannel channel, NodeConnections connections, AuthState auth, VerdictLog log) {
    super(channel, connections, log);
    this.auth = auth;
  }

  AuthState auth() {
    return auth;
  }

  void advanceTo(AuthState next) {
    auth = next;
  }

  void write(RiakError error, Encoding encoding) {
    write(error.toFrame(channel().alloc(), encoding));
  }

  /** For a request that is no statement: counts and logs the refusal, and writes its error. */
  void refuse(Refusal refusal, Encoding encoding) {
    write(refusal.toError(noteRefused(refusal)), encoding);
  }
}
