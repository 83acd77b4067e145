package levee.testbed.slicing;

import java.util.List;
import java.util.stream.DoubleStream;
import levee.testbed.measure.MemoryWatch;
import levee.testbed.measure.Outcome;
import levee.testbed.slicing.Client.Try;
import org.apache.commons.math3.stat.descriptive.rank.Median;

/**
 * Some queries, and what the node's memory had done when they ended. Times are of the answered ones
 * alone, since a quick refusal is no gain, and are NaN if there are none.
 */
record Run(List<Try> tries, long startMb, long riseMb, boolean passedCap) {
  static Run of(List<Try> tries, MemoryWatch memory) {
    return new Run(List.copyOf(tries), memory.startMb(), memory.riseMb(), memory.passedCap());
  }

  Outcome outcome() {
    return new Outcome(
        tries.stream().map(Try::verdict).toList(),
        tries.stream().map(Try::problem).toList(),
        passedCap);
  }

  boolean allAnswered() {
    return !tries.isEmpty() && tries.stream().allMatch(Try::answered);
  }

  int sends() {
    return tries.stream().mapToInt(Try::sends).sum();
  }

  boolean allAnsweredAtFirstTry() {
    return allAnswered() && sends() == tries.size();
  }

  List<Try> answeredBetween(long fromNanos, long toNanos) {
    return tries.stream()
        .filter(Try::answered)
        .filter(each -> each.endedNanos() - fromNanos >= 0 && each.endedNanos() - toNanos <= 0)
        .toList();
  }

  double medianSeconds() {
    return new Median().evaluate(seconds().toArray());
  }

  double slowestSeconds() {
    return seconds().max().orElse(Double.NaN);
  }

  private DoubleStream seconds() {
    return tries.stream().filter(Try::answered).mapToDouble(Try::seconds);
  }
}
