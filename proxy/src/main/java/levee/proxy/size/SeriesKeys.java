package levee.proxy.size;

import com.google.protobuf.ByteString;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import levee.protocol.schema.Value;

/** A series' values as the index's key. State files hold these bytes, so the tags are fixed. */
final class SeriesKeys {
  private static final byte NULL = 0;
  private static final byte INTEGER = 1;
  private static final byte REAL = 2;
  private static final byte FALSE = 3;
  private static final byte TRUE = 4;
  private static final byte BYTES = 5;
  private static final byte BIG_INTEGER = 6;

  private SeriesKeys() {}

  static byte[] encode(List<Value> series) {
    int size = 0;
    for (int i = 0; i < series.size(); i++) {
      size += 1 + bodySize(series.get(i));
    }
    ByteBuffer key = ByteBuffer.allocate(size);
    for (int i = 0; i < series.size(); i++) {
      put(key, series.get(i));
    }
    return key.array();
  }

  private static int bodySize(Value value) {
    if (value instanceof Value.Bytes bytes) {
      return Integer.BYTES + bytes.value().size();
    }
    if (value instanceof Value.BigInt big) {
      return Integer.BYTES + big.value().toByteArray().length;
    }
    return value instanceof Value.Int || value instanceof Value.Real ? Long.BYTES : 0;
  }

  private static void put(ByteBuffer key, Value value) {
    if (value instanceof Value.Bytes bytes) {
      bytes.value().copyTo(key.put(BYTES).putInt(bytes.value().size()));
    } else if (value instanceof Value.Int integer) {
      key.put(INTEGER).putLong(integer.value());
    } else if (value instanceof Value.Real real) {
      key.put(REAL).putDouble(real.value());
    } else if (value instanceof Value.Bool bool) {
      key.put(bool.value() ? TRUE : FALSE);
    } else if (value instanceof Value.BigInt big) {
      byte[] digits = big.value().toByteArray();
      key.put(BIG_INTEGER).putInt(digits.length).put(digits);
    } else {
      key.put(NULL);
    }
  }

  static List<Value> decode(byte[] encoded) {
    List<Value> series = new ArrayList<>();
    for (ByteBuffer key = ByteBuffer.wrap(encoded); key.hasRemaining(); ) {
      series.add(
          switch (key.get()) {
            case INTEGER -> new Value.Int(key.getLong());
            case REAL -> new Value.Real(key.getDouble());
            case FALSE -> new Value.Bool(false);
            case TRUE -> new Value.Bool(true);
            case BYTES -> new Value.Bytes(body(key));
            case BIG_INTEGER -> Value.integer(new BigInteger(body(key).toByteArray()));
            default -> Value.NULL;
          });
    }
    return series;
  }

  private static ByteString body(ByteBuffer key) {
    return ByteString.copyFrom(key, key.getInt());
  }
}
