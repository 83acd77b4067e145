package levee.proxy.query;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import levee.proxy.query.RecentVerdicts.Entry;
import org.jspecify.annotations.Nullable;

/** The latest refusals by their ids, and on disk too if it has a directory. Thread-safe. */
public final class RefusalHistory implements AutoCloseable {
  static final int KEPT = 10_000;

  private final Deque<Entry> entries = new ArrayDeque<>();
  private final Map<String, Entry> byId = new HashMap<>();
  private final @Nullable RefusalFile file;
  private final Executor writer;

  /** How many of the newest entries the file lacks. They are the writer's only queue. */
  private int unsaved;

  /** Loads what the directory holds. The file is written on the executor, as refusals come. */
  public RefusalHistory(Optional<Path> directory, Executor writer) {
    this.file = directory.map(RefusalFile::new).orElse(null);
    this.writer = writer;
    if (file != null) {
      file.read(this::keep);
    }
  }

  /** An id that no kept refusal has. */
  synchronized String newId() {
    String id;
    do {
      id = HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt());
    } while (byId.containsKey(id));
    return id;
  }

  void add(Entry refusal) {
    boolean first;
    synchronized (this) {
      keep(refusal);
      first = unsaved == 0;
      unsaved = Math.min(KEPT, unsaved + 1);
    }
    if (first && file != null) {
      writer.execute(this::save);
    }
  }

  private void keep(Entry refusal) {
    entries.add(refusal);
    byId.put(refusal.id(), refusal);
    if (entries.size() > KEPT) {
      Entry oldest = entries.remove();
      byId.remove(oldest.id(), oldest);
    }
  }

  public synchronized Optional<Entry> find(String id) {
    return Optional.ofNullable(byId.get(id));
  }

  /** Oldest first. */
  synchronized List<Entry> latest(int count) {
    List<Entry> latest = new ArrayList<>();
    for (Iterator<Entry> back = entries.descendingIterator();
        back.hasNext() && latest.size() < count; ) {
      latest.add(back.next());
    }
    Collections.reverse(latest);
    return latest;
  }

  private synchronized List<Entry> takeUnsaved() {
    List<Entry> taken = latest(unsaved);
    unsaved = 0;
    return taken;
  }

  private void save() {
    if (file != null) {
      synchronized (file) {
        file.append(takeUnsaved());
      }
    }
  }

  @Override
  public void close() {
    save();
  }
}
