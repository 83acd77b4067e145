package levee.model.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import levee.model.cost.Price;

/** An admission on a simulated clock, with sizes in MB and times in ms. */
final class Rig {
  static final long MB = 1_000_000;
  static final long MS = 1_000_000;

  /** Round figures of its own, so that measuring the defaults again does not change the tests. */
  static final AdmissionLimits LIMITS =
      new AdmissionLimits(
          new AdmissionLimits.Small(32 * MB, Duration.ofMillis(500), 64 * MB, 32 * MB),
          new AdmissionLimits.Workers(3, 15, Duration.ofSeconds(1), Duration.ofSeconds(60)),
          new AdmissionLimits.Linger(0.2, Duration.ofSeconds(10), 0.5),
          64,
          new UnknownHeadroom.SmallOnly());

  /** Like System.nanoTime, it may start anywhere: this one overflows after five seconds. */
  long now = Long.MAX_VALUE - 5_000 * MS;

  final Admission admission;

  Rig(AdmissionLimits limits, int nodes) {
    admission = new Admission(nodes, limits, () -> now);
  }

  static Rig withHeadroom(long... megabytes) {
    Rig rig = new Rig(LIMITS, megabytes.length);
    for (int node = 0; node < megabytes.length; node++) {
      rig.sample(node, megabytes[node]);
    }
    return rig;
  }

  static Rig whenUnknown(UnknownHeadroom policy) {
    return new Rig(
        new AdmissionLimits(LIMITS.small(), LIMITS.workers(), LIMITS.linger(), 64, policy), 1);
  }

  /** A tenth of it is the vnodes' share. */
  static Price price(long megabytes) {
    return new Price(megabytes * MB, megabytes * MB / 10, 100 * MS, 0);
  }

  void sample(int node, long megabytes) {
    admission.onHeadroom(node, new Headroom.Known(megabytes * MB, now));
  }

  void advance(long millis) {
    now += millis * MS;
    admission.tick();
  }

  Claim claim(Price price, Object client, Priority priority) {
    return new Claim(price, client, priority, 0.9, 0, now + 2_000 * MS);
  }

  Claim claim(Price price, Price bound, Claim.Turn turn, Priority priority, int node) {
    return new Claim(
        price,
        bound,
        turn,
        "client",
        priority,
        0.9,
        Optional.empty(),
        node,
        now + 2_000 * MS,
        Footprint.UNKNOWN,
        null);
  }

  CompletableFuture<Grant> ask(long megabytes, Claim.Turn turn) {
    return ask(megabytes, turn, Priority.NORMAL);
  }

  CompletableFuture<Grant> ask(long megabytes, Claim.Turn turn, Priority priority) {
    return admission.request(claim(price(megabytes), price(megabytes), turn, priority, 0));
  }

  CompletableFuture<Grant> ask(Price price) {
    return admission.request(claim(price, "client", Priority.NORMAL));
  }

  CompletableFuture<Grant> ask(long megabytes) {
    return ask(price(megabytes));
  }

  CompletableFuture<Grant> ask(long megabytes, Object client, Priority priority) {
    return admission.request(claim(price(megabytes), client, priority));
  }

  CompletableFuture<Grant> askBounded(long megabytes, long boundMegabytes) {
    return admission.request(
        claim(price(megabytes), price(boundMegabytes), Claim.Turn.BY_PRICE, Priority.NORMAL, 0));
  }

  Reservation run(long megabytes) {
    return granted(ask(megabytes));
  }

  LedgerSnapshot.Node node(int index) {
    return admission.snapshot().nodes().get(index);
  }

  static Reservation granted(CompletableFuture<Grant> answer) {
    assertThat(answer).isCompleted();
    assertThat(answer.join()).isInstanceOf(Grant.Granted.class);
    return ((Grant.Granted) answer.join()).reservation();
  }

  static Grant.Denied denied(CompletableFuture<Grant> answer) {
    assertThat(answer).isCompleted();
    assertThat(answer.join()).isInstanceOf(Grant.Denied.class);
    return (Grant.Denied) answer.join();
  }
}
