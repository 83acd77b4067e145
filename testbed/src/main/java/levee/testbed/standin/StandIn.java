package levee.testbed.standin;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import levee.testbed.process.NodeExporter;
import levee.testbed.process.TestNode;
import levee.testbed.standin.memory.MeasuredRuns;
import levee.testbed.standin.memory.ResidentMemory;
import levee.testbed.standin.store.Database;

/**
 * A simulated node in this JVM. It starts with 8 GB, like the study's machines. Past its cap it
 * dies: every connection closes, and none is accepted until it is restarted.
 */
public final class StandIn implements TestNode {
  private static final long DEFAULT_CAP_BYTES = 8_000_000_000L;
  private static final long SAMPLE_MS = 10;

  private final Machine machine;
  private final InetSocketAddress address;
  private final InetSocketAddress httpAddress;
  private final NodeExporter exporter;
  private final ScheduledExecutorService watchdog = Executors.newSingleThreadScheduledExecutor();
  private final ScheduledFuture<?> watching;
  private Server server;
  private boolean alive = true;
  private long capBytes = DEFAULT_CAP_BYTES;
  private long peakBytes;
  private int crashes;

  public StandIn(StandInSettings settings) throws IOException {
    machine =
        new Machine(
            settings,
            new Database(),
            new KeyValues(),
            new MeasuredRuns(settings.version()),
            new Random(settings.seed()),
            new Machine.Counters());
    server = new Server(settings.address(), settings.httpAddress(), machine, this::survives);
    address = server.address();
    httpAddress = server.httpAddress();
    exporter = new NodeExporter(settings.metricsAddress(), this::usage);
    watching = watchdog.scheduleAtFixedRate(this::survives, 0, SAMPLE_MS, TimeUnit.MILLISECONDS);
  }

  /** Plays the out-of-memory killer. */
  private synchronized boolean survives() {
    if (alive) {
      long highestBytes = server.memory().takePeakBytes();
      peakBytes = Math.max(peakBytes, highestBytes);
      if (highestBytes > capBytes) {
        crashes++;
        kill();
      }
    }
    return alive;
  }

  /** Stops the node as {@code kill -9} would. It keeps its data. */
  public synchronized void kill() {
    alive = false;
    server.close();
  }

  private synchronized NodeExporter.Usage usage() {
    Machine.Counters counters = machine.counters();
    return new NodeExporter.Usage(
        capBytes,
        residentBytes(),
        counters.workNanos().sum() / 1e9,
        counters.receivedBytes().sum(),
        counters.sentBytes().sum());
  }

  @Override
  public InetSocketAddress address() {
    return address;
  }

  public InetSocketAddress httpAddress() {
    return httpAddress;
  }

  @Override
  public InetSocketAddress metricsAddress() {
    return exporter.address();
  }

  @Override
  public boolean simulated() {
    return true;
  }

  @Override
  public synchronized long residentBytes() {
    return alive ? server.memory().residentBytes() : 0;
  }

  @Override
  public synchronized long peakBytes() {
    survives();
    return peakBytes;
  }

  @Override
  public synchronized long resetPeak() {
    survives();
    peakBytes = residentBytes();
    return peakBytes;
  }

  @Override
  public synchronized long capBytes() {
    return capBytes;
  }

  @Override
  public synchronized void setHeadroom(long bytes) {
    survives();
    capBytes = Math.max(residentBytes(), ResidentMemory.AT_REST_BYTES) + bytes;
  }

  @Override
  public synchronized int crashes() {
    survives();
    return crashes;
  }

  @Override
  public boolean alive() {
    return survives();
  }

  /** Takes no time, unlike a real node's restart. */
  @Override
  public synchronized void restart() throws IOException, InterruptedException {
    kill();
    server.awaitPortFree();
    server = new Server(address, httpAddress, machine, this::survives);
    alive = true;
  }

  /** Takes no time, and also frees what a real node gives up only to a forced collection. */
  @Override
  public synchronized void settle() {
    server.memory().collect();
  }

  @Override
  public void close() {
    watching.cancel(false);
    watchdog.shutdown();
    kill();
    exporter.close();
  }
}
