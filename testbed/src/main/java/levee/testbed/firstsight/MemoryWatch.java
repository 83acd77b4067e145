package levee.testbed.firstsight;

import levee.testbed.process.TestNode;

/** What a node's memory has done since this was made. */
final class MemoryWatch {
  private final TestNode node;
  private final int earlierCrashes;
  private final long startBytes;

  MemoryWatch(TestNode node) {
    this.node = node;
    earlierCrashes = node.crashes();
    startBytes = node.resetPeak();
  }

  long riseMb() {
    return (node.peakBytes() - startBytes) / 1_000_000;
  }

  boolean passedCap() {
    return node.crashes() > earlierCrashes;
  }
}
