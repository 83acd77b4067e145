package levee.model.ledger;

import static levee.model.ledger.Rig.MB;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAccumulator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class ThreadsTest {
  private final AtomicLong clock = new AtomicLong();
  private final Admission admission = new Admission(1, Rig.LIMITS, clock::get);
  private final AtomicLong largeMegabytes = new AtomicLong();
  private final LongAccumulator mostLargeMegabytes = new LongAccumulator(Math::max, 0);

  /** Nothing ticks here, so a lost wake-up or a leaked reservation hangs the test. */
  @Test
  @Timeout(60)
  void racingRequestsCancelsAndReleasesNeverOverbookOrLeak() throws Exception {
    admission.onHeadroom(0, new Headroom.Fixed(1000 * MB));
    List<Callable<Integer>> clients = new ArrayList<>();
    for (int i = 0; i < 24; i++) {
      int client = i;
      clients.add(() -> ask(client));
    }
    ExecutorService threads = Executors.newFixedThreadPool(clients.size());
    try {
      for (Future<Integer> granted : threads.invokeAll(clients)) {
        assertThat(granted.get()).isPositive();
      }
    } finally {
      threads.shutdownNow();
    }
    assertThat(mostLargeMegabytes.get()).isBetween(600L, 1000L - 64);
    assertThat(admission.availableBytes()).hasValue(1000 * MB);
    LedgerSnapshot end = admission.snapshot();
    assertThat(end.waitingLarge() + end.waitingSmall()).isZero();
    assertThat(end.nodes().get(0).runningLarge() + end.nodes().get(0).runningSmall()).isZero();
  }

  @SuppressWarnings("ThreadPriorityCheck") // Yielding while a reservation is held makes the races.
  private int ask(int client) throws Exception {
    Random random = new Random(client);
    int granted = 0;
    for (int i = 0; i < 300; i++) {
      long large = random.nextBoolean() ? 100 + random.nextInt(600) : 0;
      CompletableFuture<Grant> answer =
          admission.request(
              new Claim(Rig.price(Math.max(1, large)), client, Priority.NORMAL, 0.9, 0, 1));
      if (random.nextInt(4) == 0 && answer.cancel(false)) {
        continue;
      }
      Reservation reservation = ((Grant.Granted) answer.get()).reservation();
      mostLargeMegabytes.accumulate(largeMegabytes.addAndGet(large));
      Thread.yield();
      largeMegabytes.addAndGet(-large);
      reservation.release(Ending.UNSENT);
      granted++;
    }
    return granted;
  }
}
