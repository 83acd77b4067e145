package levee.testbed.measure;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import levee.protocol.result.Results;
import levee.protocol.schema.Value;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.RiakError;
import levee.testbed.client.Reply;
import levee.testbed.client.RiakConnection;
import org.apache.commons.math3.stat.descriptive.rank.Median;
import org.jspecify.annotations.Nullable;

/**
 * A query that was sent once.
 *
 * @param reply null if the connection failed
 */
public record Attempt(@Nullable Reply reply, double seconds) {
  public enum Verdict {
    ANSWERED,
    REFUSED,
    WRONG,
    /** An error from Riak, or a broken connection. */
    FAILED;

    public boolean acceptable() {
      return this == ANSWERED || this == REFUSED;
    }
  }

  public static Attempt send(RiakConnection connection, Encoding encoding, String sql) {
    long startNanos = System.nanoTime();
    Reply reply;
    try {
      reply = connection.query(encoding, sql);
    } catch (IOException broken) {
      reply = null;
    }
    return new Attempt(reply, (double) (System.nanoTime() - startNanos) / 1e9);
  }

  public static Attempt send(InetSocketAddress server, Encoding encoding, String sql) {
    try (var connection = new RiakConnection(server)) {
      return send(connection, encoding, sql);
    } catch (IOException down) {
      return new Attempt(null, 0);
    }
  }

  /** NaN if there are no attempts. */
  public static double medianSeconds(List<Attempt> attempts) {
    return new Median().evaluate(attempts.stream().mapToDouble(Attempt::seconds).toArray());
  }

  /** The rows are made only if there is an answer to compare them with. */
  public Verdict against(Supplier<List<List<Value>>> expected) {
    return verdict(answer -> Results.read(answer.frame()).rows().equals(expected.get()));
  }

  /** Compares the bytes with those of the node's own reply. */
  public Verdict against(Attempt direct) {
    return direct.answered() ? verdict(answer -> answer.equals(direct.reply)) : Verdict.FAILED;
  }

  public Verdict verdict(Predicate<Reply> isRight) {
    if (reply == null || reply.error() != null) {
      return reply != null && reply.refused() ? Verdict.REFUSED : Verdict.FAILED;
    }
    return isRight.test(reply) ? Verdict.ANSWERED : Verdict.WRONG;
  }

  public boolean answered() {
    return reply != null && reply.error() == null;
  }

  /** What the client was told, or nothing if it got rows. */
  public String problem() {
    if (reply == null) {
      return "the connection failed";
    }
    RiakError error = reply.error();
    return error == null ? "" : error.message();
  }
}
