package levee.model.density;

import java.util.List;
import java.util.Map;
import levee.protocol.schema.TimeRange;

/** The index as plain values. Their constructors reject what no index could have held. */
public final class Saved {
  private static final double MAX_FIGURE = 1e15;

  private Saved() {}

  /** What holds for a whole table. */
  public record Table(
      String name, String definition, long quantumMs, Map<String, Double> groupsPerRow) {
    public Table {
      groupsPerRow = Map.copyOf(groupsPerRow);
      require(quantumMs > 0, "a table's figures");
      require(groupsPerRow.values().stream().allMatch(g -> g >= 0 && g <= 1), "a table's groups");
    }
  }

  /** One series, whose spans cover all time in order. A width of NaN is unknown. */
  @SuppressWarnings("ArrayRecordComponent") // Only carried between the index and a file.
  public record Counts(String table, byte[] key, float rowBytes, List<Span> spans) {
    public static final int MAX_SPANS = Compaction.MAX_SPANS;

    public Counts {
      long nextMs = 0;
      for (Span span : spans) {
        require(span.fromMs() == nextMs, "a series' spans");
        nextMs = span.endMs();
      }
      require(nextMs == TimeRange.ALL.endMs() && spans.size() <= MAX_SPANS, "a series' spans");
      require(isWidth(rowBytes), "a series' figures");
    }
  }

  private static boolean isWidth(double bytes) {
    return Double.isNaN(bytes) || (bytes >= 0 && bytes <= MAX_FIGURE);
  }

  private static void require(boolean sound, String what) {
    if (!sound) {
      throw new IllegalArgumentException(what + " make no sense");
    }
  }
}
