package levee.model.cost;

import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import levee.protocol.schema.RiakVersion;

/** A learner for each Riak version. What one version takes says little of another. */
public final class CostLearners {
  private final Map<RiakVersion, CostLearner> learners = new EnumMap<>(RiakVersion.class);

  public CostLearners(Function<RiakVersion, CostModel> priors) {
    for (RiakVersion version : RiakVersion.values()) {
      learners.put(version, new CostLearner(priors.apply(version)));
    }
  }

  public CostLearner of(RiakVersion version) {
    return Objects.requireNonNull(learners.get(version));
  }

  public CostModel model(RiakVersion version) {
    return of(version).model();
  }

  /** What to save: the peaks of each version that has any. */
  public Map<RiakVersion, LearnedPeaks> learned() {
    Map<RiakVersion, LearnedPeaks> learned = new EnumMap<>(RiakVersion.class);
    learners.forEach((version, learner) -> learned.put(version, learner.learned()));
    learned.values().removeIf(LearnedPeaks.NONE::equals);
    return learned;
  }

  /** Replaces all that has been learned, of every version. */
  public void restore(Map<RiakVersion, LearnedPeaks> peaks) {
    learners.forEach(
        (version, learner) -> learner.restore(peaks.getOrDefault(version, LearnedPeaks.NONE)));
  }
}
