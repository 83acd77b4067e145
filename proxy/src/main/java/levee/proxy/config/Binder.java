package levee.proxy.config;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleDeserializers;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Binds a {@link KeyTree} to records with Jackson, and says which key a failure is about. */
final class Binder {
  private static final ObjectMapper MAPPER = mapper();

  private Binder() {}

  static <T> T bind(JsonNode tree, Class<T> type, Config config) {
    try {
      return MAPPER.treeToValue(tree, type);
    } catch (JsonMappingException e) {
      StringBuilder path = new StringBuilder();
      for (JsonMappingException.Reference step : e.getPath()) {
        path.append(
            step.getFieldName() == null ? "[" + step.getIndex() + "]" : "." + step.getFieldName());
      }
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      if (cause instanceof InvalidSetting invalid && !invalid.key.isEmpty()) {
        path.append('.').append(invalid.key);
      }
      // The items of a list of values share the line of their key.
      String key = path.toString().replaceAll("^\\.|\\[\\d+]$", "");
      throw config.invalid(key, String.valueOf(cause.getMessage()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The key that Jackson binds to a component. */
  static String key(RecordComponent component) {
    JsonProperty named = component.getAccessor().getAnnotation(JsonProperty.class);
    return named != null
        ? named.value()
        : PropertyNamingStrategies.SnakeCaseStrategy.INSTANCE.translate(component.getName());
  }

  static Object value(RecordComponent component, Object section) {
    try {
      Method accessor = component.getAccessor();
      accessor.setAccessible(true);
      return accessor.invoke(section);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot read " + component, e);
    }
  }

  static boolean isSection(Class<?> type) {
    return type.isRecord() && ValueDeserializer.of(type).isEmpty();
  }

  private static ObjectMapper mapper() {
    SimpleModule values = new SimpleModule();
    values.setDeserializers(
        new SimpleDeserializers() {
          @Override
          public @Nullable JsonDeserializer<?> findBeanDeserializer(
              JavaType type, DeserializationConfig config, BeanDescription bean) {
            return ValueDeserializer.of(type.getRawClass()).orElse(null);
          }

          @Override
          public @Nullable JsonDeserializer<?> findEnumDeserializer(
              Class<?> type, DeserializationConfig config, BeanDescription bean) {
            return ValueDeserializer.of(type).orElse(null);
          }
        });
    return JsonMapper.builder()
        .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
        .addModules(new Jdk8Module(), values)
        .build();
  }
}
