package levee.proxy.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.POJONode;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Merges the layers into one tree, in the shape of a record. Only the record can tell where a
 * variable's name splits, or whether a dot or a comma is part of a name.
 */
final class KeyTree {
  /** A value that is not parsed yet, and the default of its key. */
  record Leaf(String text, Optional<String> defaultText) {}

  private final Config config;
  private final Set<String> keys = new LinkedHashSet<>();
  private final JsonNode root;

  KeyTree(Config config, Class<? extends Record> type) {
    this.config = config;
    this.root = section("", type);
  }

  JsonNode root() {
    return root;
  }

  /** The path of every key that the record has a place for. */
  Set<String> keys() {
    return keys;
  }

  private JsonNode section(String prefix, Class<?> type) {
    ObjectNode section = JsonNodeFactory.instance.objectNode();
    for (RecordComponent component : type.getRecordComponents()) {
      String key = Binder.key(component);
      section.set(key, node(prefix + key, component));
    }
    return section;
  }

  private @Nullable JsonNode node(String path, RecordComponent component) {
    Class<?> type = component.getType();
    if (Binder.isSection(type)) {
      return section(path + ".", type);
    }
    keys.add(path);
    if (type == Map.class) {
      return mapping(path, content(component) == Secret.class);
    }
    if (type == List.class) {
      return Binder.isSection(content(component)) ? sections(path, content(component)) : list(path);
    }
    if (type == Optional.class) {
      return content(component) == Secret.class ? secret(path) : value(path).orElse(null);
    }
    return value(path)
        .orElseThrow(() -> config.invalid(path, "has no default in " + YamlFile.DEFAULTS));
  }

  /** The type of the items of a list, or of the values of a map. */
  private static Class<?> content(RecordComponent component) {
    Type[] arguments = ((ParameterizedType) component.getGenericType()).getActualTypeArguments();
    return (Class<?>) arguments[arguments.length - 1];
  }

  private JsonNode sections(String path, Class<?> type) {
    if (config.given(path).isPresent() || config.pathsAfter(path + ".").findAny().isPresent()) {
      throw config.invalid(
          path, "write a list in the file, each item starting with '- key: value'");
    }
    Set<String> indexes =
        config
            .pathsAfter(path + "[")
            .map(rest -> rest.split("]\\.", 2)[0])
            .collect(Collectors.toSet());
    ArrayNode items = JsonNodeFactory.instance.arrayNode();
    while (indexes.contains(Integer.toString(items.size()))) {
      items.add(section(path + "[" + items.size() + "].", type));
    }
    return items;
  }

  private JsonNode list(String path) {
    return JsonNodeFactory.instance.arrayNode().addAll(items(path).map(KeyTree::leaf).toList());
  }

  /** Keys of the operator's choosing: a YAML mapping, or a list of {@code name=value}. */
  private JsonNode mapping(String path, boolean secret) {
    ObjectNode entries = JsonNodeFactory.instance.objectNode();
    for (String name : config.pathsAfter(path + ".").toList()) {
      keys.add(path + "." + name);
      value(path + "." + name).ifPresent(value -> entries.set(name, value));
    }
    for (String entry : items(path).toList()) {
      String[] sides = entry.split("=", 2);
      if (sides.length < 2) {
        String advice = "write name=value";
        throw config.invalid(path, secret ? advice : InvalidSetting.cannotUse(entry, advice));
      }
      entries.set(sides[0].strip(), leaf(sides[1].strip()));
    }
    return entries;
  }

  /** A secret has a second key, {@code KEY_file}. */
  private @Nullable JsonNode secret(String path) {
    String filePath = path + "_file";
    keys.add(filePath);
    Optional<String> text = text(path);
    Optional<String> file = text(filePath);
    if (text.isPresent() && file.isPresent()) {
      String fileKey = filePath.substring(filePath.lastIndexOf('.') + 1);
      throw config.invalid(path, "set this or " + fileKey + ", not both");
    }
    try {
      return file.map(Values::readableFile)
          .map(Secret::in)
          .or(() -> text.map(Secret::of))
          .map(POJONode::new)
          .orElse(null);
    } catch (IllegalArgumentException e) {
      throw config.invalid(filePath, String.valueOf(e.getMessage()));
    }
  }

  private Optional<JsonNode> value(String path) {
    Optional<String> defaultText = config.defaultTexts(path).stream().findFirst();
    return text(path).map(text -> new POJONode(new Leaf(text, defaultText)));
  }

  private static JsonNode leaf(String text) {
    return new POJONode(new Leaf(text, Optional.empty()));
  }

  private Optional<String> text(String path) {
    List<String> texts = texts(path);
    if (texts.size() > 1) {
      throw config.invalid(path, "takes one value, not a list");
    }
    return texts.stream().findFirst().map(String::strip);
  }

  /** A YAML list, a repeated flag, or items between commas. */
  private Stream<String> items(String path) {
    return texts(path).stream()
        .flatMap(text -> Arrays.stream(text.split(",")))
        .filter(text -> !text.isBlank())
        .map(String::strip);
  }

  private List<String> texts(String path) {
    return config.given(path).map(Setting::texts).orElse(config.defaultTexts(path));
  }
}
