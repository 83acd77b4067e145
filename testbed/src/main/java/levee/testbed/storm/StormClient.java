package levee.testbed.storm;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import levee.protocol.wire.RiakError;
import levee.testbed.client.HttpSocket;
import levee.testbed.client.Reply;
import levee.testbed.client.RiakConnection;
import levee.testbed.storm.Attempt.Outcome;
import org.jspecify.annotations.Nullable;

/** Keeps one connection for as long as it works, as a pooled client does, and never resends. */
final class StormClient implements AutoCloseable {
  private static final Duration READ_TIMEOUT = Duration.ofSeconds(30);

  /** Where a client connects, and whether it speaks HTTP there. */
  record Target(InetSocketAddress address, boolean http) {}

  /** A reply's rows, or else its error. */
  private record Heard(long rows, @Nullable String error, boolean refused) {}

  private final Target target;
  private final long stormStartNanos;
  private @Nullable RiakConnection connection;
  private @Nullable HttpSocket http;

  StormClient(Target target, long stormStartNanos) {
    this.target = target;
    this.stormStartNanos = stormStartNanos;
  }

  Attempt ask(Queries.Query query) throws IOException {
    long askedNanos = System.nanoTime();
    Outcome outcome;
    String problem = "";
    try {
      Heard reply = target.http() ? askInHttp(query) : askInFrames(query);
      if (reply.error() != null) {
        outcome = reply.refused() ? Outcome.REFUSED : Outcome.FAILED;
        problem = reply.error();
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

  private Heard askInFrames(Queries.Query query) throws IOException {
    if (connection == null) {
      connection = new RiakConnection(target.address(), READ_TIMEOUT);
    }
    Reply reply = connection.query(query.encoding(), query.sql());
    RiakError error = reply.error();
    return error == null
        ? new Heard(reply.rows(), null, false)
        : new Heard(0, error.message(), reply.refused());
  }

  private Heard askInHttp(Queries.Query query) throws IOException {
    if (http == null) {
      http = new HttpSocket(target.address());
    }
    HttpSocket.Answer answer = http.query(query.sql());
    return answer.status() == 200
        ? new Heard(
            new ObjectMapper().readTree(answer.body().newInput()).path("rows").size(), null, false)
        : new Heard(0, answer.text(), answer.refused());
  }

  @Override
  public void close() throws IOException {
    if (http != null) {
      http.close();
      http = null;
    }
    if (connection != null) {
      connection.close();
      connection = null;
    }
  }
}
