package levee.proxy.execute;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/**
 * The disk on which large replies wait until their length is known, and the threads that touch it.
 * Each file is unlinked as it is opened: no one can open it by name, and not even a crash leaves it
 * behind.
 */
public final class Spool implements AutoCloseable {
  private static final int THREADS = Math.max(2, Runtime.getRuntime().availableProcessors());
  private static final int MAX_WAITING_FOR_ROOM = 64;
  private static final Duration PAUSE = Duration.ofMillis(10);

  private final Path dir;
  private final SpoolSettings settings;
  private final LongSupplier clock;
  private final SpoolQuota quota;
  private final ThreadPoolExecutor threads =
      new ThreadPoolExecutor(
          THREADS,
          THREADS + MAX_WAITING_FOR_ROOM,
          1,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          new DefaultThreadFactory("levee-spool", true));

  private Spool(Path dir, SpoolSettings settings, LongSupplier clock) {
    this.dir = dir;
    this.settings = settings;
    this.clock = clock;
    this.quota = new SpoolQuota(settings.quotaBytes(), clock, this::pause);
  }

  /** Tries the directory now, so that an operator hears of a bad one before a client does. */
  public static Spool open(Path dir, SpoolSettings settings, LongSupplier clock)
      throws IOException {
    Spool spool = new Spool(dir, settings, clock);
    try {
      spool.newChannel().close();
      return spool;
    } catch (IOException e) {
      String advice = "set spool.dir, or else state_dir, to a writable directory";
      throw new IOException("cannot write to " + dir + ": " + advice, e);
    }
  }

  /** The disk in use. */
  public long usedBytes() {
    return quota.usedBytes();
  }

  Path dir() {
    return dir;
  }

  SpoolSettings settings() {
    return settings;
  }

  LongSupplier clock() {
    return clock;
  }

  SpoolQuota quota() {
    return quota;
  }

  Executor threads() {
    return threads;
  }

  FileChannel newChannel() throws IOException {
    if (!Files.isDirectory(dir)) {
      Files.createDirectories(dir);
    }
    return FileChannel.open(
        dir.resolve("levee-" + UUID.randomUUID() + ".spool"),
        Set.of(CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE),
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
  }

  /**
   * Holds up the calling thread for a moment, unless too many wait already. Another takes its place
   * meanwhile, since it may be waiting for the very readers that these threads serve.
   */
  private boolean pause() {
    if (!addThreads(1)) {
      return false;
    }
    LockSupport.parkNanos(PAUSE.toNanos());
    return addThreads(-1) && !threads.isShutdown();
  }

  private synchronized boolean addThreads(int count) {
    int size = threads.getCorePoolSize() + count;
    if (size > threads.getMaximumPoolSize()) {
      return false;
    }
    threads.setCorePoolSize(size);
    return true;
  }

  @Override
  public void close() {
    threads.shutdown();
  }
}
