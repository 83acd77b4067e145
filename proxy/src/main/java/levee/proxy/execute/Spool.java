package levee.proxy.execute;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The disk on which large replies wait until their length is known, and the threads that touch it.
 * Each file is unlinked as it is opened: no one can open it by name, and not even a crash leaves it
 * behind.
 */
public final class Spool implements AutoCloseable {
  private final SpoolSettings settings;
  private final AtomicLong usedBytes = new AtomicLong();
  private final ExecutorService threads =
      Executors.newFixedThreadPool(
          Math.max(2, Runtime.getRuntime().availableProcessors()),
          new DefaultThreadFactory("levee-spool", true));

  private Spool(SpoolSettings settings) {
    this.settings = settings;
  }

  /** Tries the directory now, so that an operator hears of a bad one before a client does. */
  public static Spool open(SpoolSettings settings) throws IOException {
    Spool spool = new Spool(settings);
    try {
      spool.newChannel().close();
      return spool;
    } catch (IOException e) {
      throw new IOException(
          "cannot write to " + settings.dir() + ": set spool.dir to a writable directory", e);
    }
  }

  /** The disk in use. */
  public long usedBytes() {
    return usedBytes.get();
  }

  SpoolSettings settings() {
    return settings;
  }

  Executor threads() {
    return threads;
  }

  FileChannel newChannel() throws IOException {
    if (!Files.isDirectory(settings.dir())) {
      Files.createDirectories(settings.dir());
    }
    return FileChannel.open(
        settings.dir().resolve("levee-" + UUID.randomUUID() + ".spool"),
        Set.of(CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE),
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
  }

  /** Takes some of the quota, if that much is left. */
  boolean take(long bytes) {
    long quota = settings.quotaBytes();
    return usedBytes.getAndUpdate(used -> used + bytes <= quota ? used + bytes : used) + bytes
        <= quota;
  }

  void giveBack(long bytes) {
    usedBytes.addAndGet(-bytes);
  }

  @Override
  public void close() {
    threads.shutdown();
  }
}
