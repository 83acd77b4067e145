package levee.proxy.config;

import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Bound settings as maps, lists and plain values, under the keys of the file. A value that holds a
 * secret leaves it out of its {@code toString}.
 */
public final class EffectiveSettings {
  private EffectiveSettings() {}

  /** A key that is not set is null. Sizes are in bytes. */
  public static Map<String, @Nullable Object> of(Record section) {
    Map<String, @Nullable Object> keys = new LinkedHashMap<>();
    for (RecordComponent component : section.getClass().getRecordComponents()) {
      String key = Binder.key(component);
      Object value = Binder.value(component, section);
      if (value instanceof Optional<?> given
          && given.orElse(null) instanceof Secret secret
          && secret.file().isPresent()) {
        keys.put(key + "_file", plain(secret.file()));
      } else {
        keys.put(key, plain(value));
      }
    }
    return keys;
  }

  private static @Nullable Object plain(Object value) {
    if (value instanceof Optional<?> given) {
      return given.isPresent() ? plain(given.get()) : null;
    } else if (value instanceof List<?> items) {
      return items.stream().map(EffectiveSettings::plain).toList();
    } else if (value instanceof Map<?, ?> entries) {
      Map<Object, @Nullable Object> shown = new LinkedHashMap<>();
      entries.forEach((name, entry) -> shown.put(name, plain(entry)));
      return shown;
    } else if (value instanceof Record section && Binder.isSection(section.getClass())) {
      return of(section);
    } else if (value instanceof Duration time) {
      return BigDecimal.valueOf(time.toNanos(), 9).stripTrailingZeros().toPlainString() + "s";
    } else if (value instanceof Enum<?> choice) {
      return choice.name().toLowerCase(Locale.ROOT);
    }
    return value instanceof Number || value instanceof Boolean ? value : value.toString();
  }
}
