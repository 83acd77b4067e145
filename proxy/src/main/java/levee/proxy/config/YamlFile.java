package levee.proxy.config;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.CollectionEndEvent;
import org.yaml.snakeyaml.events.CollectionStartEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * Flattens a YAML file to paths such as {@code prometheus.url} and {@code rules[0].table}.
 *
 * <p>Scalars stay text, so that YAML's own guesses (a table named {@code no}, an octal {@code 010})
 * never apply: the reader of a key decides its type.
 *
 * <p>This uses SnakeYAML directly. Jackson's parser on top of it does not resolve aliases, and its
 * replaying variant lets a merged key override the mapping's own and rejects a list of merges.
 */
final class YamlFile {
  static final String DEFAULTS = "config/levee.yaml";

  // These bound the memory and the stack that any file can take from a running server.
  private static final int MAX_BYTES = 1_000_000;
  private static final int MAX_VALUES = 50_000;
  private static final int MAX_DEPTH = 20;
  private static final int MAX_PATH_LENGTH = 500;

  private final String file;
  private final Map<String, Setting> settings = new LinkedHashMap<>();
  private final Map<String, Node> keys = new HashMap<>();
  private long expandedChars;
  private long expandedValues;

  private YamlFile(String file) {
    this.file = file;
  }

  static Map<String, Setting> read(Path file) {
    return new YamlFile(file.toString()).flatten(() -> Files.newInputStream(file));
  }

  /** The copy of {@link #DEFAULTS} that the build puts in the jar. */
  static Map<String, Setting> readDefaults() {
    return new YamlFile("the packaged " + DEFAULTS)
        .flatten(() -> YamlFile.class.getResourceAsStream("levee.yaml"));
  }

  private Map<String, Setting> flatten(Callable<InputStream> source) {
    try (InputStream input = source.call()) {
      byte[] bytes = input.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new IOException("it is larger than 1MB");
      }
      StringWriter decoded = new StringWriter();
      new UnicodeReader(new ByteArrayInputStream(bytes)).transferTo(decoded);
      String text = decoded.toString();
      OddSpaces.firstIn(text).ifPresent(this::rejectOddSpace);
      LoaderOptions options = new LoaderOptions();
      options.setMergeOnCompose(true);
      Yaml yaml = new Yaml(options);
      checkStructure(yaml.parse(new StringReader(text)));
      yaml.composeAll(new StringReader(text)).forEach(this::addDocument);
      return settings;
    } catch (ConfigException e) {
      throw e;
    } catch (MarkedYAMLException e) {
      throw syntaxError(e);
    } catch (Exception e) {
      // The parser also throws plain runtime exceptions, as for an escape that is out of range.
      throw unreadable(Objects.requireNonNullElse(e.getCause(), e));
    }
  }

  private void rejectOddSpace(int line) {
    throw new ConfigException(
        "%s:%d: a no-break space or the like, as web pages have; use plain spaces"
            .formatted(file, line));
  }

  /** Runs before the parser builds a tree, which it does by recursion and without a bound. */
  private void checkStructure(Iterable<Event> events) {
    Deque<String> openAnchors = new ArrayDeque<>();
    int count = 0;
    for (Event event : events) {
      if (event instanceof CollectionStartEvent start) {
        openAnchors.push(Objects.requireNonNullElse(start.getAnchor(), ""));
      } else if (event instanceof CollectionEndEvent) {
        openAnchors.pop();
      }
      if (openAnchors.size() > MAX_DEPTH
          || (event instanceof AliasEvent alias && openAnchors.contains(alias.getAnchor()))) {
        throw new ConfigException(origin(event.getStartMark()) + ": nested too deeply");
      }
      if (++count > MAX_VALUES) {
        throw new ConfigException(origin(event.getStartMark()) + ": the file has too many values");
      }
    }
  }

  /** An alias costs a few bytes in the file, but a whole value each time that it is used. */
  private void charge(Node node, String text) {
    expandedChars += text.length();
    expandedValues += 1 + text.chars().filter(c -> c == ',').count();
    if (expandedChars > 2 * MAX_BYTES || expandedValues > MAX_VALUES) {
      throw error(node, "the file has too many values, counting each use of an alias");
    }
  }

  private void addDocument(Node root) {
    if (root instanceof MappingNode mapping) {
      addEntries("", mapping);
    } else if (!root.getTag().equals(Tag.NULL)) {
      throw error(root, "expected lines of the form 'key: value'");
    }
  }

  private void addEntries(String prefix, MappingNode mapping) {
    for (NodeTuple entry : mapping.getValue()) {
      if (!(entry.getKeyNode() instanceof ScalarNode key)) {
        throw error(entry.getKeyNode(), "a key that starts with [ or { needs quotes");
      }
      String path = prefix + key.getValue();
      if (path.length() > MAX_PATH_LENGTH) {
        throw error(key, "nested too deeply");
      }
      charge(key, path);
      Node first = keys.putIfAbsent(path, key);
      if (first != null) {
        throw error(
            key,
            "%s is already set on line %d; keep one"
                .formatted(path, first.getStartMark().getLine() + 1));
      }
      add(path, key, entry.getValueNode());
    }
  }

  private void add(String path, Node key, Node value) {
    if (value instanceof MappingNode mapping) {
      addEntries(path + ".", mapping);
    } else if (value instanceof SequenceNode list) {
      addList(path, key, list.getValue());
    } else {
      addList(path, key, List.of(value));
    }
  }

  private void addList(String path, Node key, List<Node> items) {
    if (!items.isEmpty() && items.stream().allMatch(MappingNode.class::isInstance)) {
      for (int i = 0; i < items.size(); i++) {
        MappingNode item = (MappingNode) items.get(i);
        if (item.getValue().isEmpty()) {
          throw error(item, "an item of " + path + " is empty; remove it");
        }
        addEntries(path + "[" + i + "].", item);
      }
      return;
    }
    List<String> texts =
        items.stream()
            .filter(item -> !item.getTag().equals(Tag.NULL))
            .map(item -> text(path, item))
            .toList();
    settings.put(path, new Setting(origin(key.getStartMark()), texts));
  }

  private String text(String path, Node item) {
    if (item instanceof ScalarNode scalar) {
      charge(item, scalar.getValue());
      return scalar.getValue();
    }
    throw error(item, "the items of " + path + " must all be values, or all be 'key: value' lines");
  }

  /** Leaves out the parser's excerpt of the file, which takes several lines. */
  private ConfigException syntaxError(MarkedYAMLException e) {
    Mark mark = e.getProblemMark();
    String problem = e.getProblem().replaceAll("\\s+", " ");
    String fix;
    if (problem.contains("TAB")) {
      fix = "YAML does not allow a tab here; use spaces";
    } else if (problem.contains("undefined alias")) {
      fix = "a value that starts with * needs quotes"; // the parser would quote it: a password?
    } else if (mark.get_snippet().matches("(?s).*\\[[\\p{XDigit}.]*:[\\p{XDigit}:.]*].*")) {
      fix = "an IPv6 address needs quotes, as in \"[::1]:8087\"";
    } else {
      fix =
          "not valid YAML ("
              + problem
              + "); check indentation, quotes, and a plain space after each ':' and '-'";
      if (e.getContextMark() != null && e.getContext() != null && e.getContext().contains("scan")) {
        mark = e.getContextMark(); // an unclosed quote is only noticed at the end of the file
      }
    }
    return new ConfigException(origin(mark) + ": " + fix);
  }

  private ConfigException unreadable(Throwable cause) {
    String why = cause.getMessage();
    if (cause instanceof NoSuchFileException) {
      why = "no such file";
    } else if (cause instanceof AccessDeniedException) {
      why = "permission denied";
    } else if (cause instanceof CharacterCodingException) {
      why = "it is not UTF-8; save it as UTF-8";
    }
    return new ConfigException("cannot read " + file + ": " + why);
  }

  private ConfigException error(Node node, String problem) {
    return new ConfigException(origin(node.getStartMark()) + ": " + problem);
  }

  private String origin(Mark mark) {
    return file + ":" + (mark.getLine() + 1);
  }
}
