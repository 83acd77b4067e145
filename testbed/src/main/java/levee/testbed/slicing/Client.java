package levee.testbed.slicing;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import levee.testbed.client.RiakConnection;
import levee.testbed.measure.Attempt;
import levee.testbed.measure.Attempt.Verdict;

/** One connection that checks every reply, and keeps none. */
final class Client implements AutoCloseable {
  /** Longer than Levee's default {@code slicing.deadline}, so that its error is seen. */
  private static final Duration PATIENCE = Duration.ofMinutes(15);

  /** A client that is refused at once would otherwise take a core from the node. */
  private static final Duration PAUSE_AFTER_ERROR = Duration.ofMillis(100);

  /** Longer than the time in which Levee repeats a refusal without judging the query again. */
  private static final Duration PAUSE_BEFORE_RESEND = Duration.ofSeconds(1);

  private static final int MAX_SENDS = 10;

  /**
   * How a query went.
   *
   * @param seconds from the first send to the last reply
   * @param problem what the client was told, empty if it got rows
   */
  record Try(
      Verdict verdict, int rows, int sends, double seconds, long endedNanos, String problem) {
    boolean answered() {
      return verdict == Verdict.ANSWERED;
    }
  }

  private final RiakConnection connection;

  Client(InetSocketAddress server) throws IOException {
    connection = new RiakConnection(server, PATIENCE);
  }

  Try ask(Query query) {
    Attempt attempt = Attempt.send(connection, query.encoding(), query.sql());
    long endedNanos = System.nanoTime();
    return new Try(
        attempt.verdict(query.isRight()),
        query.rows(),
        1,
        attempt.seconds(),
        endedNanos,
        attempt.problem());
  }

  /** Sends the query again for as long as Levee says to retry, up to ten times in all. */
  Try askWithRetries(Query query) throws InterruptedException {
    long startNanos = System.nanoTime();
    Try last = ask(query);
    int sends = 1;
    for (; sends < MAX_SENDS && last.problem().contains("Retry in "); sends++) {
      Thread.sleep(PAUSE_BEFORE_RESEND.toMillis());
      last = ask(query);
    }
    double seconds = (double) (last.endedNanos() - startNanos) / 1e9;
    return new Try(last.verdict(), last.rows(), sends, seconds, last.endedNanos(), last.problem());
  }

  /** The last query may end after the deadline. */
  List<Try> askUntil(long deadlineNanos, Supplier<Query> queries) throws InterruptedException {
    List<Try> tries = new ArrayList<>();
    while (System.nanoTime() - deadlineNanos < 0) {
      Try last = ask(queries.get());
      tries.add(last);
      if (!last.problem().isEmpty()) {
        Thread.sleep(PAUSE_AFTER_ERROR.toMillis());
      }
    }
    return tries;
  }

  @Override
  public void close() throws IOException {
    connection.close();
  }
}
