package levee.proxy.dispatch;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import levee.model.ledger.Headroom.Known;

/** One node's latest headroom samples, oldest first. Not thread-safe. */
final class HeadroomSamples {
  /** Eight minutes at one a second: more than the longest query and its aftermath. */
  private static final int CAPACITY = 500;

  private final Deque<Known> samples = new ArrayDeque<>();

  void add(Known sample) {
    if (samples.size() == CAPACITY) {
      samples.removeFirst();
    }
    samples.addLast(sample);
  }

  /** Up to {@code count} samples, the last that were taken by that time. */
  List<Known> lastBefore(long nanos, int count) {
    List<Known> earlier = samples.stream().filter(s -> s.sampledAtNanos() - nanos <= 0).toList();
    return earlier.subList(Math.max(0, earlier.size() - count), earlier.size());
  }

  List<Known> between(long fromNanos, long toNanos) {
    return samples.stream()
        .filter(s -> s.sampledAtNanos() - fromNanos > 0 && s.sampledAtNanos() - toNanos <= 0)
        .toList();
  }

  Optional<Known> firstAfter(long nanos) {
    return samples.stream().filter(s -> s.sampledAtNanos() - nanos > 0).findFirst();
  }
}
