package levee.testbed.standin.store;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import levee.protocol.schema.Value;

/**
 * A row as one array, a third of the size of its objects, so that millions fit in a test's heap.
 */
final class PackedRows {
  private static final byte NULL = 0;
  private static final byte FALSE = 1;
  private static final byte TRUE = 2;
  private static final byte INT = 3;
  private static final byte REAL = 4;
  private static final byte BYTES = 5;

  private PackedRows() {}

  static byte[] pack(List<Value> row) {
    ByteBuf out = Unpooled.buffer(128);
    for (Value cell : row) {
      if (cell instanceof Value.Int integer) {
        out.writeByte(INT).writeLong(integer.value());
      } else if (cell instanceof Value.Real real) {
        out.writeByte(REAL).writeDouble(real.value());
      } else if (cell instanceof Value.Bytes bytes) {
        out.writeByte(BYTES).writeInt(bytes.value().size()).writeBytes(bytes.value().toByteArray());
      } else if (cell instanceof Value.Bool bool) {
        out.writeByte(bool.value() ? TRUE : FALSE);
      } else {
        out.writeByte(NULL);
      }
    }
    return ByteBufUtil.getBytes(out);
  }

  static List<Value> unpack(byte[] packed) {
    var row = new ArrayList<Value>();
    for (var in = ByteBuffer.wrap(packed); in.hasRemaining(); ) {
      row.add(read(in));
    }
    return row;
  }

  /** Reads one cell, without copying the others. */
  static Value cell(byte[] packed, int index) {
    var in = ByteBuffer.wrap(packed);
    for (int skipped = 0; skipped < index; skipped++) {
      int bytes =
          switch (in.get()) {
            case INT, REAL -> Long.BYTES;
            case BYTES -> in.getInt();
            default -> 0;
          };
      in.position(in.position() + bytes);
    }
    return read(in);
  }

  private static Value read(ByteBuffer in) {
    byte tag = in.get();
    return switch (tag) {
      case INT -> new Value.Int(in.getLong());
      case REAL -> new Value.Real(in.getDouble());
      case BYTES -> new Value.Bytes(ByteString.copyFrom(in, in.getInt()));
      case TRUE, FALSE -> new Value.Bool(tag == TRUE);
      default -> Value.NULL;
    };
  }
}
