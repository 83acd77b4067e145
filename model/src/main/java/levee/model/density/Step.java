package levee.model.density;

import java.util.List;
import levee.protocol.schema.TimeRange;

/**
 * One count to ask of Riak.
 *
 * @param teeth if not empty, only rows within these are to be counted: a sample of the window
 * @param maxRows the most rows that it can plausibly match, which it must be priced at
 */
public record Step(TimeRange window, List<TimeRange> teeth, long maxRows) {
  static Step whole(TimeRange window, double maxRows) {
    return new Step(window, List.of(), (long) Math.ceil(maxRows));
  }

  public boolean isSample() {
    return !teeth.isEmpty();
  }
}
