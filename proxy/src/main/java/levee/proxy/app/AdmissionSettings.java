package levee.proxy.app;

import java.util.Optional;
import levee.model.ledger.AdmissionLimits;
import levee.model.ledger.UnknownHeadroom;
import levee.proxy.config.Section;

/**
 * The {@code admission} section.
 *
 * <ul>
 *   <li>{@code workers}, {@code waiting_places}: each node's query workers and their queue
 *   <li>{@code max_stall}: the longest a LIMIT or ORDER BY may block a node's other queries
 *   <li>{@code max_hold}: the longest a query that will never reply keeps its reservation
 *   <li>{@code queue_length}: how many large queries may wait, and as many small ones
 *   <li>{@code unknown_headroom}: small_only, refuse, admit, or assume with {@code assumed_budget}
 *   <li>{@code small.max_size}, {@code small.max_time}: the highest price of a small query
 *   <li>{@code small.allowance}: what small queries may hold on a node together
 *   <li>{@code small.floor}: the headroom that their allowance may not reach into
 *   <li>{@code linger.fraction}, {@code linger.time}: a finished query's charge, and its fading
 *   <li>{@code linger.retained}: the part charged until a sample has seen it, however long that is
 * </ul>
 */
public record AdmissionSettings(AdmissionLimits limits) {
  private enum Policy {
    SMALL_ONLY,
    REFUSE,
    ADMIT,
    ASSUME
  }

  public static AdmissionSettings from(Section section) {
    AdmissionLimits defaults = AdmissionLimits.defaults();
    return new AdmissionSettings(
        new AdmissionLimits(
            small(section.section("small"), defaults.small()),
            workers(section, defaults.workers()),
            linger(section.section("linger"), defaults.linger()),
            section.integer("queue_length", defaults.queueLength(), 0, 65_536),
            whenUnknown(section)));
  }

  private static AdmissionLimits.Small small(Section section, AdmissionLimits.Small defaults) {
    long maxBytes = section.size("max_size", defaults.maxBytes());
    long allowanceBytes = section.size("allowance", Math.max(maxBytes, defaults.allowanceBytes()));
    section.require("allowance", allowanceBytes >= maxBytes, "must be at least max_size");
    return new AdmissionLimits.Small(
        maxBytes,
        section.duration("max_time", defaults.maxWork()),
        allowanceBytes,
        section.size("floor", defaults.floorBytes()));
  }

  private static AdmissionLimits.Workers workers(
      Section section, AdmissionLimits.Workers defaults) {
    return new AdmissionLimits.Workers(
        section.integer("workers", defaults.count(), 1, 10_000),
        section.integer("waiting_places", defaults.waitingPlaces(), 0, 100_000),
        section.duration("max_stall", defaults.maxStall()),
        section.duration("max_hold", defaults.maxHold()));
  }

  private static AdmissionLimits.Linger linger(Section section, AdmissionLimits.Linger defaults) {
    return new AdmissionLimits.Linger(
        part(section, "fraction", defaults.fraction()),
        section.positiveDuration("time", defaults.time()),
        part(section, "retained", defaults.retainedFraction()));
  }

  private static double part(Section section, String key, double defaultValue) {
    double value = section.number(key, defaultValue);
    section.require(key, value <= 1, "must be from 0 to 1");
    return value;
  }

  private static UnknownHeadroom whenUnknown(Section section) {
    Policy policy = section.choice("unknown_headroom", Policy.SMALL_ONLY);
    Optional<Long> budget = section.optionalSize("assumed_budget");
    section.require(
        "assumed_budget",
        budget.isPresent() == (policy == Policy.ASSUME),
        "must be set when unknown_headroom is 'assume', and only then");
    return switch (policy) {
      case SMALL_ONLY -> new UnknownHeadroom.SmallOnly();
      case REFUSE -> new UnknownHeadroom.RefuseAll();
      case ADMIT -> new UnknownHeadroom.AdmitAll();
      case ASSUME -> new UnknownHeadroom.Assume(budget.orElseThrow());
    };
  }
}
