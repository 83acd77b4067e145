package levee.proxy.door;

import io.netty.channel.socket.SocketChannel;
import java.util.concurrent.CompletableFuture;
import levee.proxy.cluster.NodeConnections;
import levee.proxy.plan.Refusal;

/** One of Riak's protocols, as Levee speaks it to clients. */
public interface Door {
  /** Makes the session of a new connection, and puts its handlers in the pipeline. */
  Session open(SocketChannel channel, NodeConnections connections, BufferBudget budget);

  /** One client's connection. */
  interface Session {
    /** Answers with one error and ends the connection. */
    void turnAway(Refusal refusal);

    boolean isConnected();

    /** Completes once the connection is closed and the last of its requests is dealt with. */
    CompletableFuture<Void> over();

    /** From any thread: ends the connection as soon as no request is under way. */
    void drain();
  }
}
