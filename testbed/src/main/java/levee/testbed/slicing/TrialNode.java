package levee.testbed.slicing;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import levee.protocol.wire.Encoding;
import levee.testbed.client.RiakConnection;
import levee.testbed.measure.CappedNode;
import levee.testbed.measure.GeneratedSeries;
import levee.testbed.measure.MemoryWatch;
import levee.testbed.process.LeveeProcess;
import org.jspecify.annotations.Nullable;

/**
 * Prepares the node for each run of a trial, so that no run reuses the memory of an earlier one.
 */
final class TrialNode {
  /** So many queries of this size freed 95% of what a real node's workers had kept. */
  private static final int FREEING_QUERIES = 2400;

  private static final int FREEING_ROWS = 60;

  private final CappedNode node;
  private final List<String> userFlags;
  private final @Nullable Path log;

  TrialNode(CappedNode node, List<String> userFlags, @Nullable Path log) {
    this.node = node;
    this.userFlags = userFlags;
    this.log = log;
  }

  /** Writes the series unless the node has it. */
  Queries load(GeneratedSeries series) throws IOException, InterruptedException {
    node.load(List.of(series));
    return new Queries(series);
  }

  LeveeProcess newLevee(long freeBytes) throws IOException, InterruptedException {
    return newLevee(freeBytes, List.of(), Map.of());
  }

  LeveeProcess newLevee(long freeBytes, List<String> flags, Map<String, String> environment)
      throws IOException, InterruptedException {
    freeWorkerHeaps();
    List<String> allFlags = new ArrayList<>(flags);
    allFlags.addAll(userFlags);
    return node.newLevee(freeBytes, allFlags, environment, log);
  }

  /** Rests the node, lifts its cap, and returns its own address. */
  InetSocketAddress direct() throws IOException, InterruptedException {
    freeWorkerHeaps();
    node.restUncapped();
    return node.address();
  }

  private void freeWorkerHeaps() throws IOException, InterruptedException {
    if (!node.keepsHeapsAtRest()) {
      return;
    }
    GeneratedSeries series = TrialData.SPARSE;
    node.load(List.of(series));
    var random = new Random(1);
    try (var connection = new RiakConnection(node.address())) {
      for (int i = 0; i < FREEING_QUERIES; i++) {
        var range = series.range(random.nextInt(series.count() - FREEING_ROWS), FREEING_ROWS);
        connection.query(Encoding.TTB, series.select("*", range)).requireSuccess();
      }
    }
  }

  MemoryWatch watchMemory() {
    return node.watchMemory();
  }

  /** Where Levee's headroom comes from, and the flags that the user added, in words. */
  String conditions() {
    return node.headroomSource()
        + (userFlags.isEmpty() ? "" : ", with " + String.join(" ", userFlags));
  }
}
