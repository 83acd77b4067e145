package levee.testbed.demo;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import levee.protocol.wire.RiakError;
import levee.testbed.client.Reply;
import levee.testbed.client.RiakConnection;
import levee.testbed.process.TestNode;
import org.jspecify.annotations.Nullable;

/** One side of the demo: a node, the address by which clients reach it, and the score so far. */
final class Lane {
  private static final Pattern RETRY = Pattern.compile("Retry in (\\d) s");
  private static final int MAX_TRIES = 3;

  enum Ending {
    ANSWERED,
    REFUSED,
    FAILED,
    CRASHED
  }

  record Outcome(Ending ending, @Nullable Reply reply, int tries) {
    String text() {
      return tries == 1 ? summary() : summary() + " (try " + tries + ")";
    }

    private String summary() {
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
      outcome = askPatiently(connection, query);
    } catch (IOException closed) {
      outcome = new Outcome(Ending.FAILED, null, 1);
    }
    if (!node.alive()) {
      outcome = new Outcome(Ending.CRASHED, null, 1);
      node.restart();
    }
    score.merge(outcome.ending(), 1, Integer::sum);
    return outcome;
  }

  /** Does as a refusal says, if it says to try again. */
  private static Outcome askPatiently(RiakConnection connection, DemoQuery query)
      throws IOException, InterruptedException {
    for (int tries = 1; ; tries++) {
      Reply reply = connection.query(query.encoding(), query.sql());
      RiakError error = reply.error();
      if (error == null) {
        return new Outcome(Ending.ANSWERED, reply, tries);
      }
      Matcher retry = RETRY.matcher(error.message());
      if (tries == MAX_TRIES || !retry.find()) {
        return new Outcome(reply.refused() ? Ending.REFUSED : Ending.FAILED, reply, tries);
      }
      TimeUnit.SECONDS.sleep(Long.parseLong(retry.group(1)));
    }
  }

  int count(Ending ending) {
    return score.getOrDefault(ending, 0);
  }
}
