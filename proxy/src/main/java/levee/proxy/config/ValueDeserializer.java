package levee.proxy.config;

import static levee.proxy.config.InvalidSetting.require;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.deser.ContextualDeserializer;
import java.io.IOException;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import levee.proxy.config.KeyTree.Leaf;
import org.jspecify.annotations.Nullable;

/** Reads one kind of value, chosen by a component's type and annotations, and checks its range. */
final class ValueDeserializer extends JsonDeserializer<Object> implements ContextualDeserializer {
  private static final int RIAK_PORT = 8087;

  /** Deadlines are sums of nanoseconds in a long, which holds 292 years. */
  private static final String LONGEST_DURATION = "36500d";

  private static final Map<Class<?>, ValueDeserializer> KINDS =
      Map.of(
          String.class, plain(text -> text),
          Secret.class, plain(Secret::of),
          Path.class, plain(Values::path),
          HostPort.class, new ValueDeserializer(ValueDeserializer::address, null, false),
          boolean.class, plain(Values::onOff),
          int.class, plain(Values::wholeNumber),
          long.class, plain(Values::wholeNumber),
          double.class, plain(Values::number),
          Duration.class, plain(Values::duration));

  private final Function<Leaf, Object> reader;
  private final @Nullable Range range;
  private final boolean toInt;

  private ValueDeserializer(Function<Leaf, Object> reader, @Nullable Range range, boolean toInt) {
    this.reader = reader;
    this.range = range;
    this.toInt = toInt;
  }

  /** Any other type is a kind of value if it is an enum or has a static {@code parse(String)}. */
  static Optional<ValueDeserializer> of(Class<?> type) {
    if (type.isEnum()) {
      return Optional.of(plain(text -> Values.choice(text, type)));
    }
    return Optional.ofNullable(KINDS.get(MethodType.methodType(type).unwrap().returnType()))
        .or(
            () ->
                Arrays.stream(type.getDeclaredMethods())
                    .filter(
                        method ->
                            method.getName().equals("parse") && method.getParameterCount() == 1)
                    .findFirst()
                    .map(parse -> plain(text -> invoke(parse, text))));
  }

  @Override
  public JsonDeserializer<?> createContextual(
      DeserializationContext context, @Nullable BeanProperty property) {
    if (property == null) {
      return this;
    }
    ValueDeserializer kind = this;
    if (property.getAnnotation(Bytes.class) != null) {
      kind = plain(Values::size);
    } else if (property.getAnnotation(Share.class) != null) {
      kind = plain(Values::share);
    }
    return new ValueDeserializer(
        kind.reader,
        property.getAnnotation(Range.class),
        property.getType().hasRawClass(int.class));
  }

  @Override
  public Object deserialize(JsonParser parser, DeserializationContext context) throws IOException {
    if (!(parser.getEmbeddedObject() instanceof Leaf leaf)) {
      return parser.getEmbeddedObject(); // a secret, which no error may quote
    }
    Object value;
    try {
      value = reader.apply(leaf);
    } catch (IllegalArgumentException e) {
      throw new InvalidSetting("", InvalidSetting.cannotUse(leaf.text(), e.getMessage()));
    }
    if (value instanceof Number || value instanceof Duration) {
      checkRange(value);
    }
    if (toInt && value instanceof Long whole) {
      require("", whole <= Integer.MAX_VALUE, "must be at most " + Integer.MAX_VALUE);
      return whole.intValue();
    }
    return value;
  }

  private void checkRange(Object value) {
    String min = range == null ? "0" : range.min();
    String max = range == null ? "" : range.max();
    String problem =
        max.isEmpty() ? "must be at least " + min : "must be from " + min + " to " + max;
    // A share has its own bounds, and cannot be read from "0".
    require("", amount(value) >= (min.equals("0") ? 0 : bound(min)), problem);
    require("", max.isEmpty() || amount(value) <= bound(max), problem);
    require(
        "",
        !(value instanceof Duration) || amount(value) <= bound(LONGEST_DURATION),
        "must be at most " + LONGEST_DURATION);
  }

  private double bound(String text) {
    return amount(reader.apply(new Leaf(text, Optional.empty())));
  }

  private static double amount(Object value) {
    return value instanceof Duration time
        ? (double) time.toNanos()
        : ((Number) value).doubleValue();
  }

  /** An address with a default is one to listen on. Any other is one to connect to. */
  private static HostPort address(Leaf leaf) {
    if (leaf.defaultText().isPresent()) {
      return HostPort.parse(
          leaf.text(), HostPort.parse(leaf.defaultText().get(), RIAK_PORT).port());
    }
    HostPort peer = HostPort.parse(leaf.text(), RIAK_PORT);
    if (peer.host().isEmpty() || peer.port() == 0) {
      throw new IllegalArgumentException("write HOST:PORT, such as 10.0.0.5:" + RIAK_PORT);
    }
    return peer;
  }

  private static ValueDeserializer plain(Function<String, Object> reader) {
    return new ValueDeserializer(leaf -> reader.apply(leaf.text()), null, false);
  }

  private static Object invoke(Method parse, String text) {
    try {
      parse.setAccessible(true);
      return parse.invoke(null, text);
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException(
          Objects.requireNonNullElse(e.getCause(), e).getMessage(), e);
    }
  }
}
