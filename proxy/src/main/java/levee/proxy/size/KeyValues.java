package levee.proxy.size;

import java.util.HexFormat;
import java.util.Map;
import levee.protocol.schema.Value;

/** A series' values as JSON and people take them. */
public final class KeyValues {
  private KeyValues() {}

  /** Text, a number or a boolean; bytes that are not UTF-8 are {@code {"hex": ...}}. */
  public static Object plain(Value value) {
    if (value instanceof Value.Bytes bytes) {
      return bytes.value().isValidUtf8()
          ? bytes.value().toStringUtf8()
          : Map.of("hex", HexFormat.of().formatHex(bytes.value().toByteArray()));
    } else if (value instanceof Value.Int number) {
      return number.value();
    } else if (value instanceof Value.BigInt number) {
      return number.value();
    } else if (value instanceof Value.Real number) {
      return number.value();
    } else if (value instanceof Value.Bool truth) {
      return truth.value();
    }
    return "NULL";
  }
}
