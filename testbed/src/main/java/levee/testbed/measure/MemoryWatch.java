package levee.testbed.measure;

import levee.testbed.process.TestNode;

/** What a node's memory has done since this was made. */
public final class MemoryWatch {
  private final TestNode node;
  private final int earlierCrashes;
  private final long startBytes;

  public MemoryWatch(TestNode node) {
    this.node = node;
    earlierCrashes = node.crashes();
    startBytes = node.resetPeak();
  }

  /** The resident memory from which the rise is counted. */
  public long startMb() {
    return startBytes / 1_000_000;
  }

  /** At the peak. */
  public long riseMb() {
    return (node.peakBytes() - startBytes) / 1_000_000;
  }

  /** What is left of the rise now. */
  public long heldMb() {
    return (node.residentBytes() - startBytes) / 1_000_000;
  }

  public boolean passedCap() {
    return node.crashes() > earlierCrashes;
  }
}
