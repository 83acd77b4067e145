package levee.model.density;

import java.util.List;

/**
 * One count to ask of Riak.
 *
 * @param teeth if not empty, only rows within these are to be counted: a sample of the window
 * @param maxRows the most rows that it can plausibly match, which it must be priced at
 */
public record Step(Window window, List<Window> teeth, long maxRows) {
  static Step whole(Window window, double maxRows) {
    return new Step(window, List.of(), (long) Math.ceil(maxRows));
  }

  public boolean isSample() {
    return !teeth.isEmpty();
  }
}
