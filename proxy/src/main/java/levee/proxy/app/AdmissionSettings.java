package levee.proxy.app;

import static levee.proxy.config.InvalidSetting.require;

import java.time.Duration;
import java.util.Optional;
import levee.model.ledger.AdmissionLimits;
import levee.model.ledger.UnknownHeadroom;
import levee.proxy.config.Bytes;
import levee.proxy.config.Range;

/** The {@code admission} section. {@link AdmissionLimits} says what each limit does. */
public record AdmissionSettings(
    @Range(min = "1", max = "10000") int workers,
    @Range(max = "100000") int waitingPlaces,
    @Range(max = "65536") int queueLength,
    Duration maxStall,
    Duration maxHold,
    WhenUnknown unknownHeadroom,
    @Bytes Optional<Long> assumedBudget,
    Small small,
    Linger linger) {

  enum WhenUnknown {
    SMALL_ONLY,
    REFUSE,
    ADMIT,
    ASSUME
  }

  record Small(
      @Bytes long maxSize, Duration maxTime, @Bytes Optional<Long> allowance, @Bytes long floor) {
    private static final long USUAL_ALLOWANCE_BYTES = 64_000_000;

    Small {
      allowance = Optional.of(allowance.orElse(Math.max(maxSize, USUAL_ALLOWANCE_BYTES)));
      require("allowance", allowance.get() >= maxSize, "must be at least max_size");
    }
  }

  record Linger(
      @Range(max = "1") double fraction,
      @Range(min = "1ms") Duration time,
      @Range(max = "1") double retained) {}

  public AdmissionSettings {
    require(
        "assumed_budget",
        assumedBudget.isPresent() == (unknownHeadroom == WhenUnknown.ASSUME),
        "must be set when unknown_headroom is 'assume', and only then");
  }

  public AdmissionLimits limits() {
    return new AdmissionLimits(
        new AdmissionLimits.Small(
            small.maxSize, small.maxTime, small.allowance.orElseThrow(), small.floor),
        new AdmissionLimits.Workers(workers, waitingPlaces, maxStall, maxHold),
        new AdmissionLimits.Linger(linger.fraction, linger.time, linger.retained),
        queueLength,
        switch (unknownHeadroom) {
          case SMALL_ONLY -> new UnknownHeadroom.SmallOnly();
          case REFUSE -> new UnknownHeadroom.RefuseAll();
          case ADMIT -> new UnknownHeadroom.AdmitAll();
          case ASSUME -> new UnknownHeadroom.Assume(assumedBudget.orElseThrow());
        });
  }
}
