package levee.protocol.merge;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.LongConsumer;

/** Sorts numbers in 8 bytes each. They lie in blocks, so that growing never holds them twice. */
final class SortedLongs {
  private static final int BLOCK_LENGTH = 8192;

  /** A block that has been sorted, and how far it has been read. */
  private static final class Run {
    final long[] values;
    final int length;
    int next;

    Run(long[] values, int length) {
      Arrays.sort(values, 0, length);
      this.values = values;
      this.length = length;
    }

    long head() {
      return values[next];
    }
  }

  private final List<long[]> blocks = new ArrayList<>();
  private long size;

  void add(long value) {
    int place = (int) (size++ % BLOCK_LENGTH);
    if (place == 0) {
      blocks.add(new long[BLOCK_LENGTH]);
    }
    blocks.get(blocks.size() - 1)[place] = value;
  }

  long size() {
    return size;
  }

  void forEachAscending(LongConsumer action) {
    PriorityQueue<Run> runs = new PriorityQueue<>(Comparator.comparingLong(Run::head));
    long left = size;
    for (long[] block : blocks) {
      runs.add(new Run(block, (int) Math.min(left, BLOCK_LENGTH)));
      left -= BLOCK_LENGTH;
    }
    while (!runs.isEmpty()) {
      Run run = runs.remove();
      action.accept(run.head());
      if (++run.next < run.length) {
        runs.add(run);
      }
    }
  }
}
