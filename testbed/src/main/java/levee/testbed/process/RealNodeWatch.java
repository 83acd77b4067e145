package levee.testbed.process;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A real node on this machine, watched through Linux's {@code /proc}. A watchdog plays the kernel's
 * out-of-memory killer: it kills the node at the cap, but only if it has been told how to restart
 * it. Otherwise it counts the crash and lets the node live.
 */
public final class RealNodeWatch implements TestNode {
  private static final long SAMPLE_MS = 10;
  private static final long UNCAPPED_BYTES = 1L << 40;

  /** Erlang's allocator gives freed memory back in steps, over about 10 s. */
  private static final long SETTLE_STEP_MS = 2500;

  private static final int MAX_SETTLE_STEPS = 8;
  private static final long SETTLED_BYTES = 2_000_000;

  private final InetSocketAddress address;
  private final @Nullable String restartCommand;
  private final ScheduledExecutorService sampler = Executors.newSingleThreadScheduledExecutor();
  private final ScheduledFuture<?> sampling;
  private final NodeExporter exporter;
  private ProcessHandle process;
  private long capBytes = UNCAPPED_BYTES;
  private long peakBytes;
  private int crashes;
  private boolean overCap;
  private boolean killed;

  /**
   * @param restartCommand a shell command that starts the node, waits until it serves, and prints
   *     its new pid as the last word
   */
  public RealNodeWatch(InetSocketAddress address, long pid, @Nullable String restartCommand)
      throws IOException {
    this.address = address;
    this.restartCommand = restartCommand;
    process = find(pid);
    // Levee finds a node's series by its host.
    exporter = new NodeExporter(new InetSocketAddress(address.getAddress(), 0), this::usage);
    sampling = sampler.scheduleWithFixedDelay(this::sample, 0, SAMPLE_MS, TimeUnit.MILLISECONDS);
  }

  private static ProcessHandle find(long pid) throws IOException {
    return ProcessHandle.of(pid).orElseThrow(() -> new IOException("no process has pid " + pid));
  }

  private synchronized void sample() {
    long residentBytes = residentBytes();
    peakBytes = Math.max(peakBytes, residentBytes);
    boolean wasOverCap = overCap;
    overCap = residentBytes > capBytes;
    if (overCap && !wasOverCap) {
      crashes++;
      if (restartCommand != null) {
        killed = process.destroyForcibly();
      }
    }
  }

  private synchronized NodeExporter.Usage usage() {
    Duration cpu = process.info().totalCpuDuration().orElse(Duration.ZERO);
    // Linux counts traffic by interface and not by process, so this is all loopback traffic.
    return new NodeExporter.Usage(
        capBytes,
        residentBytes(),
        cpu.toMillis() / 1000.0,
        procField("net/dev", "lo:", 0),
        procField("net/dev", "lo:", 8));
  }

  /** A number from the line with this label, or 0 once the process is gone. */
  private long procField(String file, String label, int index) {
    try {
      return Files.readAllLines(Path.of("/proc", Long.toString(process.pid()), file)).stream()
          .map(String::strip)
          .filter(line -> line.startsWith(label))
          .mapToLong(
              line ->
                  Long.parseLong(line.substring(label.length()).strip().split("\\s+", -1)[index]))
          .sum();
    } catch (IOException gone) {
      return 0;
    }
  }

  @Override
  public InetSocketAddress address() {
    return address;
  }

  @Override
  public InetSocketAddress metricsAddress() {
    return exporter.address();
  }

  @Override
  public boolean simulated() {
    return false;
  }

  @Override
  public synchronized long residentBytes() {
    return procField("status", "VmRSS:", 0) * 1024;
  }

  @Override
  public synchronized long peakBytes() {
    sample();
    return peakBytes;
  }

  @Override
  public synchronized long resetPeak() {
    peakBytes = residentBytes();
    return peakBytes;
  }

  @Override
  public synchronized long capBytes() {
    return capBytes;
  }

  @Override
  public synchronized void setHeadroom(long bytes) {
    capBytes = residentBytes() + bytes;
  }

  @Override
  public synchronized int crashes() {
    return crashes;
  }

  @Override
  public synchronized boolean alive() {
    // A zombie counts as alive to Java, but has no memory.
    return !killed && residentBytes() > 0;
  }

  @Override
  public void restart() throws IOException, InterruptedException {
    if (restartCommand == null) {
      throw new IOException("the node cannot be restarted: no restart command was given");
    }
    synchronized (this) {
      killed = true;
      process.destroyForcibly();
    }
    for (int waits = 0; residentBytes() > 0 && waits < 1000; waits++) {
      Thread.sleep(SAMPLE_MS);
    }
    Child.Exit exit =
        Child.run(new ProcessBuilder("sh", "-c", restartCommand), Duration.ofMinutes(5));
    String pid = exit.output().strip().replaceFirst("(?s).*\\s", "");
    if (exit.status() != 0 || !pid.matches("\\d{1,9}")) {
      throw new IOException(
          "the restart command must succeed and print the node's pid last. It printed:\n"
              + exit.output());
    }
    synchronized (this) {
      process = find(Long.parseLong(pid));
      killed = false;
      overCap = false;
    }
  }

  @Override
  public void settle() throws InterruptedException {
    for (int step = 0; step < MAX_SETTLE_STEPS; step++) {
      long beforeBytes = residentBytes();
      Thread.sleep(SETTLE_STEP_MS);
      if (beforeBytes - residentBytes() < SETTLED_BYTES) {
        return;
      }
    }
  }

  /** Stops watching, and leaves the node as it is. */
  @Override
  public void close() {
    sampling.cancel(false);
    sampler.shutdown();
    exporter.close();
  }
}
