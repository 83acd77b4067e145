package levee.proxy.door.pb;

import io.netty.channel.socket.SocketChannel;
import levee.proxy.cluster.NodeConnections;
import levee.proxy.door.BufferBudget;
import levee.proxy.door.ClientLimits;
import levee.proxy.door.ClientSession;
import levee.proxy.door.Door;
import levee.proxy.query.VerdictLog;

/** Gives each client of the protocol buffers port a session. */
public record ProtobufDoor(ClientLimits limits, RequestRouter router, VerdictLog log)
    implements Door {
  @Override
  public ClientSession<?> open(
      SocketChannel channel, NodeConnections connections, BufferBudget budget) {
    var client = new ProtobufClient(channel, connections, router.firstAuthState(), log);
    var session = new ProtobufSession(client, limits, budget, router);
    channel.pipeline().addLast(session);
    return session;
  }
}
