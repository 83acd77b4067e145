package levee.model.ledger;

import java.time.Duration;
import levee.model.cost.Price;

/**
 * Everything about admission that an operator can set.
 *
 * @param queueLength how many large queries may wait; as many small ones may wait beside them
 */
public record AdmissionLimits(
    Small small, Workers workers, Linger linger, int queueLength, UnknownHeadroom whenUnknown) {

  public AdmissionLimits {
    require(queueLength >= 0, "the queue's length cannot be negative");
  }

  public static AdmissionLimits defaults() {
    return new AdmissionLimits(
        new Small(32_000_000, Duration.ofMillis(500), 64_000_000, 32_000_000),
        new Workers(3, 15, Duration.ofSeconds(1), Duration.ofSeconds(60)),
        new Linger(0.05, Duration.ofSeconds(10), 0.5),
        1024,
        new UnknownHeadroom.SmallOnly());
  }

  /**
   * A query is small if it is priced at no more than {@code maxBytes} and {@code maxWork}.
   *
   * @param allowanceBytes what small queries may hold on a node together, whatever else is charged
   * @param floorBytes the part of measured headroom that the allowance may not reach into
   */
  public record Small(long maxBytes, Duration maxWork, long allowanceBytes, long floorBytes) {
    public Small {
      require(maxBytes >= 0 && floorBytes >= 0, "a size cannot be negative");
      require(allowanceBytes >= maxBytes, "the allowance must hold at least one small query");
    }
  }

  /**
   * A node's query workers.
   *
   * @param waitingPlaces the node's own queue, past which it answers {@code overload}
   * @param maxStall the longest that one query may block all others on its node
   * @param maxHold the longest that a query which will never reply keeps its reservation
   */
  public record Workers(int count, int waitingPlaces, Duration maxStall, Duration maxHold) {
    public Workers {
      require(count >= 1, "a node has at least one query worker");
      require(waitingPlaces >= 0, "waiting places cannot be negative");
    }

    /** How long a query that will never reply is taken to go on. */
    long holdNanos(Price price) {
      return Math.min(Math.max(price.workNanos(), price.stallNanos()), maxHold.toNanos());
    }
  }

  /**
   * What a finished query is charged until a sample has seen it.
   *
   * @param fraction the part of its price that the next query cannot reuse; it fades to nothing
   *     over {@code time}
   * @param retainedFraction the part of the vnodes' share that their workers keep
   */
  public record Linger(double fraction, Duration time, double retainedFraction) {
    public Linger {
      require(fraction >= 0 && fraction <= 1, "the lingering fraction must be from 0 to 1");
      require(
          retainedFraction >= 0 && retainedFraction <= 1,
          "the retained fraction must be from 0 to 1");
      require(time.toNanos() > 0, "the lingering time must be above 0");
    }
  }

  private static void require(boolean condition, String rule) {
    if (!condition) {
      throw new IllegalArgumentException(rule);
    }
  }
}
