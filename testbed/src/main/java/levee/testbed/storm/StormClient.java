package levee.testbed.storm;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import levee.protocol.wire.RiakError;
import levee.testbed.client.Reply;
import levee.testbed.client.RiakConnection;
import levee.testbed.storm.Attempt.Outcome;
import org.jspecify.annotations.Nullable;

/** Keeps one connection for as long as it works, as a pooled client does, and never resends. */
final class StormClient implements AutoCloseable {
  private static final Duration READ_TIMEOUT = Duration.ofSeconds(30);

  private final InetSocketAddress address;
  private final long stormStartNanos;
  private @Nullable RiakConnection connection;

  StormClient(InetSocketAddress address, long stormStartNanos) {
    this.address = address;
    this.stormStartNanos = stormStartNanos;
  }

  Attempt ask(Queries.Query query) throws IOException {
    long askedNanos = System.nanoTime();
    Outcome outcome;
    String problem = "";
    try {
      if (connection == null) {
        connection = new RiakConnection(address, READ_TIMEOUT);
      }
      Reply reply = connection.query(query.encoding(), query.sql());
      RiakError error = reply.error();
      if (error != null) {
        outcome = reply.refused() ? Outcome.REFUSED : Outcome.FAILED;
        problem = error.message();
      } else if (reply.rows() == query.rows()) {
        outcome = Outcome.ANSWERED;
      } else {
        outcome = Outcome.WRONG;
        problem = "the wrong number of rows";
      }
    } catch (IOException e) {
      close();
      outcome = Outcome.FAILED;
      problem = "the connection failed";
    }
    long nowNanos = System.nanoTime();
    return new Attempt(
        query.large(),
        query.rows(),
        outcome,
        Duration.ofNanos(nowNanos - askedNanos),
        Duration.ofNanos(nowNanos - stormStartNanos),
        problem);
  }

  @Override
  public void close() throws IOException {
    if (connection != null) {
      connection.close();
      connection = null;
    }
  }
}
