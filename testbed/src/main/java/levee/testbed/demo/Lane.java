package levee.testbed.demo;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import levee.testbed.client.Reply;
import levee.testbed.client.RiakConnection;
import levee.testbed.process.TestNode;
import org.jspecify.annotations.Nullable;

/** One side of the demo: a node, the address by which clients reach it, and the score so far. */
final class Lane {
  enum Ending {
    ANSWERED,
    REFUSED,
    FAILED,
    CRASHED
  }

  record Outcome(Ending ending, @Nullable Reply reply) {
    String text() {
      if (ending == Ending.ANSWERED && reply != null) {
        return String.format(Locale.ROOT, reply.rows() == 1 ? "%d row" : "%,d rows", reply.rows());
      }
      return ending == Ending.CRASHED ? "NODE CRASHED" : ending.name().toLowerCase(Locale.ROOT);
    }
  }

  private final TestNode node;
  private final InetSocketAddress address;
  private final Map<Ending, Integer> score = new EnumMap<>(Ending.class);

  Lane(TestNode node, InetSocketAddress address) {
    this.node = node;
    this.address = address;
  }

  /** Asks on a new connection, and restarts the node if that killed it. */
  Outcome ask(DemoQuery query) throws IOException, InterruptedException {
    Outcome outcome;
    try (var connection = new RiakConnection(address)) {
      Reply reply = connection.query(query.encoding(), query.sql());
      Ending ifError = reply.refused() ? Ending.REFUSED : Ending.FAILED;
      outcome = new Outcome(reply.error() == null ? Ending.ANSWERED : ifError, reply);
    } catch (IOException closed) {
      outcome = new Outcome(Ending.FAILED, null);
    }
    if (!node.alive()) {
      outcome = new Outcome(Ending.CRASHED, null);
      node.restart();
    }
    score.merge(outcome.ending(), 1, Integer::sum);
    return outcome;
  }

  int count(Ending ending) {
    return score.getOrDefault(ending, 0);
  }
}
