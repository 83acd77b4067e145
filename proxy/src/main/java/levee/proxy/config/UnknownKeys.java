package levee.proxy.config;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds what was written but is no setting, and says what was probably meant. */
final class UnknownKeys {
  private static final Logger LOG = LoggerFactory.getLogger(UnknownKeys.class);

  /**
   * The launcher's own variable, and those Kubernetes sets for a Service named levee or levee-x.
   */
  private static final Pattern NOT_SETTINGS =
      Pattern.compile("LEVEE_(JAVA_OPTS|(\\w+_)?(SERVICE_HOST|PORT(_\\w+)?))");

  private final Set<String> known;

  UnknownKeys(Set<String> known) {
    this.known = known;
  }

  void rejectInFile(Map<String, Setting> file) {
    file.forEach(
        (path, setting) -> {
          if (!known.contains(path) && !isBlankSection(path, setting)) {
            throw new ConfigException(setting.origin() + ": unknown key " + path + fix(path));
          }
        });
  }

  private boolean isBlankSection(String path, Setting setting) {
    return setting.texts().isEmpty() && firstKeyUnder(path).isPresent();
  }

  /** Others may use the prefix too, so only a near miss is an error. */
  void rejectInEnvironment(Set<String> variables) {
    List<String> names = known.stream().map(Config::variable).toList();
    for (String variable : variables) {
      if (!variable.startsWith(Config.VARIABLE_PREFIX)
          || names.contains(variable)
          || NOT_SETTINGS.matcher(variable).matches()) {
        continue;
      }
      String path = variable.substring(Config.VARIABLE_PREFIX.length());
      Optional<String> meant =
          Spelling.closest(path, known)
              .map(Config::variable)
              .or(() -> names.stream().filter(name -> name.startsWith(variable + "_")).findFirst());
      if (meant.isPresent()) {
        throw new ConfigException(
            "unknown variable " + variable + "; did you mean " + meant.get() + "?");
      }
      LOG.warn("{} is not a setting, and is ignored", variable);
    }
  }

  private String fix(String path) {
    String parent = path.substring(0, Math.max(0, path.lastIndexOf('.')));
    return firstKeyUnder(path)
        .map(key -> "; it is a section: write indented 'key: value' lines, as for " + key)
        .or(() -> Spelling.closest(path, known).map(key -> "; did you mean " + key + "?"))
        .or(() -> misplaced(path).map(key -> "; did you mean " + key + "? Check the indentation"))
        .orElseGet(() -> choices(parent));
  }

  private Optional<String> misplaced(String path) {
    List<String> keys = known.stream().filter(key -> leaf(key).equals(leaf(path))).toList();
    return keys.size() == 1 ? Optional.of(keys.get(0)) : Optional.empty();
  }

  private String choices(String section) {
    if (known.contains(section.replaceFirst("\\[\\d+]$", "")) && firstKeyUnder(section).isEmpty()) {
      return "; " + section + " takes a value, not keys (quote one that has { or ': ' in it)";
    }
    String prefix = section.isEmpty() ? "" : section + ".";
    List<String> names =
        known.stream()
            .filter(key -> key.startsWith(prefix))
            .map(key -> key.substring(prefix.length()).replaceFirst("[.\\[].*", ""))
            .distinct()
            .toList();
    if (names.isEmpty()) {
      return section.isEmpty()
          ? ""
          : choices(section.substring(0, Math.max(0, section.lastIndexOf('.'))));
    }
    return "; the keys %s are %s"
        .formatted(section.isEmpty() ? "at the top" : "of " + section, String.join(", ", names));
  }

  private Optional<String> firstKeyUnder(String section) {
    return known.stream().filter(key -> key.startsWith(section + ".")).findFirst();
  }

  private static String leaf(String path) {
    return path.substring(path.lastIndexOf('.') + 1);
  }
}
