package levee.proxy.door;

import io.netty.channel.socket.SocketChannel;
import levee.proxy.cluster.NodeConnections;

/** One of Riak's protocols, as Levee speaks it to clients. */
public interface Door {
  /** Makes the session of a new connection, and puts its handlers in the pipeline. */
  ClientSession<?> open(SocketChannel channel, NodeConnections connections, BufferBudget budget);
}
