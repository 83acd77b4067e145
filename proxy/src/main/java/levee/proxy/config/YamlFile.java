package levee.proxy.config;

import java.io.IOException;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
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
 */
final class YamlFile {
  /** Also ends the walk of an alias that contains itself. */
  private static final int MAX_PATH_LENGTH = 500;

  private final Path file;
  private final Map<String, Setting> settings = new LinkedHashMap<>();
  private final Map<String, Node> keys = new HashMap<>();

  private YamlFile(Path file) {
    this.file = file;
  }

  static Map<String, Setting> read(Path file) {
    YamlFile yaml = new YamlFile(file);
    try (Reader text = new UnicodeReader(Files.newInputStream(file))) {
      LoaderOptions options = new LoaderOptions();
      options.setMergeOnCompose(true);
      new Yaml(options).composeAll(text).forEach(yaml::addDocument);
    } catch (MarkedYAMLException e) {
      throw yaml.syntaxError(e);
    } catch (YAMLException e) {
      throw yaml.unreadable(Objects.requireNonNullElse(e.getCause(), e));
    } catch (IOException e) {
      throw yaml.unreadable(e);
    }
    return yaml.settings;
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
      if (path.contains("\u00a0")) {
        throw error(key, "a no-break space, as web pages have; use plain spaces");
      }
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
