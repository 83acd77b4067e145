package levee.proxy.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.APPEND;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.function.Consumer;
import levee.proxy.query.RecentVerdicts.Entry;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Refusals on disk, a line of JSON each. A full file takes the place of the one before, so the two
 * always hold the latest. Nothing that goes wrong here stops Levee. For one thread at a time.
 */
final class RefusalFile {
  private static final Logger LOG = LoggerFactory.getLogger(RefusalFile.class);

  /** More than Levee can have written, so such a file is not its own. */
  private static final long MAX_BYTES = 200_000_000;

  private final ObjectMapper json =
      new ObjectMapper()
          .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
  private final Path current;
  private final Path previous;
  private int lines;

  /** A kill or a full disk can leave half a line, which must not spoil the next. */
  private boolean mayEndInsideLine = true;

  private boolean failing;

  RefusalFile(Path directory) {
    current = directory.resolve("refusals.jsonl");
    previous = directory.resolve("refusals.jsonl.old");
  }

  /** Gives the oldest first, and skips what is damaged. */
  void read(Consumer<Entry> each) {
    read(previous, each);
    lines = read(current, each);
  }

  private int read(Path file, Consumer<Entry> each) {
    if (!Files.isRegularFile(file)) {
      return 0;
    }
    int count = 0;
    try (var in = new BufferedReader(new InputStreamReader(Files.newInputStream(file), UTF_8))) {
      if (Files.size(file) > MAX_BYTES) {
        throw new IOException("it is too large");
      }
      for (String line; (line = in.readLine()) != null; ) {
        try {
          Entry entry = line.isEmpty() ? null : json.readValue(line, Entry.class);
          if (entry != null && entry.id() != null) {
            each.accept(entry);
            count++;
          }
        } catch (JsonProcessingException e) {
          LOG.debug("skipping a damaged line of {}", file);
        }
      }
    } catch (IOException e) {
      LOG.warn("cannot read earlier refusals from {}: {}", file, e.toString());
    }
    return count;
  }

  void append(List<Entry> entries) {
    if (entries.isEmpty()) {
      return;
    }
    try {
      if (lines >= RefusalHistory.KEPT && Files.exists(current)) {
        Files.move(current, previous, REPLACE_EXISTING);
      }
      if (!Files.exists(current)) {
        create();
      }
      write(entries);
      failing = false;
    } catch (IOException e) {
      if (!failing) {
        LOG.warn("cannot save refusals in {}, so a restart loses them: {}", current, e.toString());
      }
      failing = true;
    }
  }

  private void write(List<Entry> entries) throws IOException {
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(current, APPEND))) {
      if (mayEndInsideLine) {
        out.write('\n');
      }
      mayEndInsideLine = true;
      for (Entry entry : entries) {
        out.write((json.writeValueAsString(entry) + "\n").getBytes(UTF_8));
      }
    }
    mayEndInsideLine = false;
    lines += entries.size();
  }

  /** It holds statements with their literals, which other users of the machine need not know. */
  private void create() throws IOException {
    if (current.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      Files.createFile(
          current,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    } else {
      Files.createFile(current);
    }
    lines = 0;
    mayEndInsideLine = false;
  }
}
