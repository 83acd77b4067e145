package levee.proxy.state;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.function.LongSupplier;
import levee.model.cost.CostLearners;
import levee.model.cost.LearnedPeaks;
import levee.model.density.DensityIndex;
import levee.protocol.schema.RiakVersion;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Loads what was learned before, and saves it as it changes. All of it can be learned again, so
 * once the directory has been opened no trouble with it stops Levee.
 */
public final class StateStore implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StateStore.class);
  public static final Duration PERIOD = Duration.ofSeconds(2);

  /** A large index is saved less often, so that saving takes at most a 50th of the time. */
  private static final int REST_PER_WORK = 50;

  private final StateFile file;
  private final FileChannel lock;
  private final DensityIndex index;
  private final CostLearners learners;
  private final InstantSource wall;
  private final StateFormat format = new StateFormat();

  private boolean writable = true;
  private boolean locked;
  private boolean failing;
  private long savedRevision;
  private Map<RiakVersion, LearnedPeaks> savedPeaks = Map.of();
  private long restUntilNanos = System.nanoTime();

  private StateStore(
      StateFile file,
      FileChannel lock,
      DensityIndex index,
      CostLearners learners,
      InstantSource wall) {
    this.file = file;
    this.lock = lock;
    this.index = index;
    this.learners = learners;
    this.wall = wall;
  }

  /**
   * Loads the directory's state, if it has any, into an index and learners not yet in use.
   *
   * @throws IOException if the directory cannot be created or written to
   */
  public static StateStore open(
      Path directory, DensityIndex index, CostLearners learners, InstantSource wall)
      throws IOException {
    StateFile file = new StateFile(directory.resolve("levee.state"));
    FileChannel lock;
    try {
      if (!Files.isDirectory(directory)) {
        Files.createDirectories(directory);
      }
      lock =
          FileChannel.open(
              file.sibling(".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    } catch (IOException e) {
      throw new IOException("cannot keep state in " + directory + ": " + describe(e), e);
    }
    StateStore store = new StateStore(file, lock, index, learners, wall);
    store.load();
    return store;
  }

  private synchronized void load() {
    try {
      if (Files.exists(file.path())) {
        read();
      }
    } catch (StateFile.DamagedException e) {
      setAside(describe(e));
    } catch (IOException e) {
      leaveAlone("cannot be read: " + describe(e));
    }
    savedRevision = index.revision();
    savedPeaks = learners.learned();
  }

  private void read() throws IOException {
    if (isNewer()) {
      return;
    }
    try (InputStream body = file.openBody()) {
      learners.restore(format.read(body, index, wall.millis()));
      LOG.info("loaded {} series from {}", index.seriesCount(), file.path());
    } catch (IOException | IllegalArgumentException e) {
      index.clear();
      setAside("its contents make no sense");
    }
  }

  private boolean isNewer() throws IOException {
    int version = file.verify();
    if (version > StateFormat.VERSION) {
      leaveAlone("has format " + version + ", from a newer Levee");
    }
    return !writable;
  }

  private void setAside(String problem) {
    try {
      Path moved = file.setAside();
      LOG.warn("{} is damaged ({}): moved to {}; relearning", file.path(), problem, moved);
    } catch (IOException e) {
      leaveAlone("is damaged, and cannot be moved: " + describe(e));
    }
  }

  private void leaveAlone(String problem) {
    writable = false;
    LOG.warn("{} {}; it is left as it is, and nothing will be saved", file.path(), problem);
  }

  /** Call it every {@link #PERIOD}, on a thread that may block. */
  public synchronized void saveIfRested(LongSupplier clock) {
    long startNanos = clock.getAsLong();
    if (startNanos - restUntilNanos >= 0) {
      save();
      restUntilNanos = startNanos + REST_PER_WORK * (clock.getAsLong() - startNanos);
    }
  }

  /** Saves if anything has changed. A failure is logged once, and tried again next time. */
  synchronized void save() {
    long revision = index.revision();
    Map<RiakVersion, LearnedPeaks> peaks = learners.learned();
    if (!writable || (revision == savedRevision && peaks.equals(savedPeaks))) {
      return;
    }
    try {
      if (mayWrite()) {
        file.replace(StateFormat.VERSION, out -> format.write(out, index, peaks));
        savedRevision = revision;
        savedPeaks = peaks;
        failing = false;
      }
    } catch (IOException e) {
      if (!failing) {
        LOG.warn("cannot save {}: {}", file.path(), describe(e));
      }
      failing = true;
    }
  }

  /** The Levee that held the lock until now may have been a newer one. */
  private boolean mayWrite() throws IOException {
    if (locked) {
      return true;
    }
    try {
      locked = lock.tryLock() != null;
      if (locked) {
        return !Files.exists(file.path()) || !isNewer();
      }
    } catch (StateFile.DamagedException e) {
      setAside(describe(e));
      return writable;
    } catch (OverlappingFileLockException expected) {
      // Held within this process, which is the same to us.
    }
    throw new IOException("another Levee is using the directory");
  }

  private static String describe(IOException e) {
    if (e instanceof AccessDeniedException) {
      return "permission denied";
    }
    return e instanceof FileAlreadyExistsException
        ? "it is not a directory"
        : String.valueOf(e.getMessage());
  }

  /** Saves once more. */
  @Override
  public synchronized void close() throws IOException {

    save();
    writable = false;
    lock.close();
  }
}
