package levee.model.cost;

import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.TreeMap;
import levee.protocol.schema.RiakVersion;

/**
 * Learned peaks as they are saved and exchanged. Peaks that name no release are of Riak TS 1.5.2.
 *
 * @param first those of 1.5.2
 * @param later those of other versions, by the number of their release
 */
public record PeaksByRelease(LearnedPeaks first, Map<String, LearnedPeaks> later) {
  private static final RiakVersion FIRST = RiakVersion.TS_1_5;

  public static PeaksByRelease of(Map<RiakVersion, LearnedPeaks> peaks) {
    Map<String, LearnedPeaks> later = new TreeMap<>();
    peaks.forEach((version, learned) -> later.put(version.release(), learned));
    later.remove(FIRST.release());
    return new PeaksByRelease(peaks.getOrDefault(FIRST, LearnedPeaks.NONE), later);
  }

  /**
   * The same peaks, as a learner takes them.
   *
   * @throws IllegalArgumentException if a release is not a later one that Levee knows, or is null
   */
  public Map<RiakVersion, LearnedPeaks> byVersion() {
    Map<RiakVersion, LearnedPeaks> peaks = new EnumMap<>(Map.of(FIRST, first));
    later.forEach((release, learned) -> peaks.put(laterVersion(release), learned));
    if (peaks.containsValue(null)) {
      throw new IllegalArgumentException("a release's peaks are null");
    }
    return peaks;
  }

  private static RiakVersion laterVersion(String release) {
    return Arrays.stream(RiakVersion.values())
        .filter(version -> version != FIRST && version.release().equals(release))
        .findFirst()
        .orElseThrow(
            () -> new IllegalArgumentException(release + " is not a known release after 1.5.2"));
  }
}
