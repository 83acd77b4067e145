package levee.testbed.measure;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import levee.testbed.client.RiakConnection;
import levee.testbed.process.LeveeProcess;
import levee.testbed.process.PrometheusProcess;
import levee.testbed.process.TestNode;
import org.jspecify.annotations.Nullable;

/** The node under test, with the free memory that a measurement gives it and that Levee is told. */
public final class CappedNode implements AutoCloseable {
  private static final long UNCAPPED_BYTES = 1L << 40;

  /** Longer than Levee's default {@code prometheus.poll_interval}. */
  private static final Duration POLL = Duration.ofMillis(1500);

  private final TestNode node;
  private final boolean restart;
  private final NodeCpu cpu;
  private final @Nullable PrometheusProcess prometheus;
  private final Duration sampleDelay;
  private final String headroomSource;

  /**
   * @param restart whether each new Levee gets a restarted node
   * @param scrape Prometheus's interval, or null to give Levee a fixed budget
   */
  public CappedNode(TestNode node, boolean restart, @Nullable Duration scrape)
      throws IOException, InterruptedException {
    this.node = node;
    this.restart = restart;
    cpu = new NodeCpu(node);
    prometheus = scrape == null ? null : PrometheusProcess.scrape(scrape, node.metricsAddress());
    sampleDelay = scrape == null ? Duration.ZERO : scrape.plus(POLL);
    headroomSource =
        scrape == null
            ? "a fixed budget"
            : "Prometheus scraping every %.1f s".formatted((double) scrape.toMillis() / 1e3);
  }

  public InetSocketAddress address() {
    return node.address();
  }

  /** Writes directly to the node, and leaves it with no cap. */
  public void load(List<GeneratedSeries> all) throws IOException, InterruptedException {
    uncap();
    if (!node.alive()) {
      node.restart();
    }
    try (var connection = new RiakConnection(node.address())) {
      for (GeneratedSeries series : all) {
        series.loadUnlessPresent(connection);
      }
    }
  }

  /** Rests and caps the node, and starts a Levee that knows nothing of it. */
  public LeveeProcess newLevee(long freeBytes, String... moreFlags)
      throws IOException, InterruptedException {
    return newLevee(freeBytes, List.of(moreFlags), Map.of(), null);
  }

  public LeveeProcess newLevee(
      long freeBytes, List<String> moreFlags, Map<String, String> environment, @Nullable Path log)
      throws IOException, InterruptedException {
    restUncapped();
    setFree(freeBytes);
    List<String> flags = new ArrayList<>(moreFlags);
    flags.addAll(
        prometheus == null
            ? List.of("--budget", freeBytes + "B")
            : List.of("--prometheus", prometheus.url()));
    LeveeProcess levee = LeveeProcess.launch(node.address(), flags, environment, log);
    levee.awaitReady();
    return levee;
  }

  public void uncap() {
    node.setHeadroom(UNCAPPED_BYTES);
  }

  public void restUncapped() throws IOException, InterruptedException {
    uncap();
    if (restart || !node.alive()) {
      node.restart();
    }
    settle();
  }

  /** Whether a rest leaves what earlier queries grew in the vnode workers' heaps. */
  public boolean keepsHeapsAtRest() {
    return !restart && !node.simulated();
  }

  /** Waits until memory has stopped falling, and leaves the cap where it is. */
  public void settle() throws InterruptedException {
    node.settle();
  }

  /** Where Levee's headroom comes from, in words. */
  public String headroomSource() {
    return headroomSource;
  }

  /** Returns once Levee can have seen the new cap. */
  public void setFree(long bytes) throws InterruptedException {
    node.setHeadroom(bytes);
    Thread.sleep(sampleDelay.toMillis());
  }

  public MemoryWatch watchMemory() {
    return new MemoryWatch(node);
  }

  public double cpuSeconds() throws IOException, InterruptedException {
    return cpu.seconds();
  }

  @Override
  public void close() {
    if (prometheus != null) {
      prometheus.close();
    }
  }
}
