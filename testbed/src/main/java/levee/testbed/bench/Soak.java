package levee.testbed.bench;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import levee.testbed.client.Reply;
import levee.testbed.client.RiakConnection;
import levee.testbed.process.LeveeProcess;

/** A long, paced load whose connections come and go, some of them in the middle of a request. */
final class Soak {
  private static final int CLIENTS = 16;
  private static final int MOST_CALLS_PER_CONNECTION = 100;
  private static final int MEAN_PAUSE_MICROS = 10_000;
  private static final int SAMPLES = 6;

  private final LeveeProcess levee;
  private final List<Call> script;
  private final LongAdder calls = new LongAdder();
  private final LongAdder connections = new LongAdder();
  private final CountDownLatch over = new CountDownLatch(1);

  Soak(LeveeProcess levee, List<Call> script) {
    this.levee = levee;
    this.script = script;
  }

  void run(Duration length, PrintWriter out) throws IOException, InterruptedException {
    ExecutorService threads = Executors.newFixedThreadPool(CLIENTS);
    try {
      List<Future<Boolean>> clients =
          IntStream.range(0, CLIENTS)
              .mapToObj(seed -> threads.submit(() -> client(new SplittableRandom(seed))))
              .toList();
      watch(length, out);
      over.countDown();
      for (Future<Boolean> client : clients) {
        client.get();
      }
    } catch (ExecutionException e) {
      throw new IOException("a client failed: " + e.getCause(), e);
    } finally {
      threads.shutdownNow();
    }
  }

  private void watch(Duration length, PrintWriter out) throws IOException, InterruptedException {
    var usage = new Usage(levee);
    out.println(
        "| seconds | requests | connections | live heap MB | direct MB | resident MB | descriptors |");
    out.println("|--:|--:|--:|--:|--:|--:|--:|");
    Duration step = length.dividedBy(SAMPLES);
    for (int sample = 1;
        sample <= SAMPLES && !over.await(step.toNanos(), TimeUnit.NANOSECONDS);
        sample++) {
      out.printf(
          Locale.ROOT,
          "| %,d | %,d | %,d | %.1f | %.1f | %.0f | %d |%n",
          step.multipliedBy(sample).toSeconds(),
          calls.sum(),
          connections.sum(),
          usage.liveHeapMb(),
          usage.directMb(),
          usage.residentMb(),
          usage.descriptors());
    }
  }

  private boolean client(SplittableRandom random) throws IOException, InterruptedException {
    try {
      while (over.getCount() > 0) {
        visit(random);
      }
      return true;
    } finally {
      over.countDown();
    }
  }

  private void visit(SplittableRandom random) throws IOException, InterruptedException {
    try (var connection = new RiakConnection(levee.address())) {
      connections.increment();
      for (int left = random.nextInt(MOST_CALLS_PER_CONNECTION); left > 0; left--) {
        Call call = script.get(random.nextInt(script.size()));
        Reply reply = connection.exchange(call.request().duplicate());
        if (!reply.frame().equals(call.reply())) {
          throw new IOException("a wrong reply; its error is " + reply.error());
        }
        calls.increment();
        TimeUnit.MICROSECONDS.sleep(random.nextInt(2 * MEAN_PAUSE_MICROS));
      }
      // It leaves cleanly, inside a request, or before its reply.
      ByteBuf last = script.get(random.nextInt(script.size())).request();
      connection.send(last.slice(0, last.readableBytes() * random.nextInt(3) / 2));
    }
  }
}
