package levee.protocol.result;

import static com.google.protobuf.CodedOutputStream.computeUInt32SizeNoTag;
import static com.google.protobuf.CodedOutputStream.encodeZigZag64;

import io.netty.buffer.ByteBuf;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import levee.protocol.schema.ColumnType;
import levee.protocol.ttb.Tag;
import levee.protocol.ttb.TermException;
import levee.protocol.ttb.TermReader;

/** Turns a TTB row into the {@code rows} field that Riak would have sent, building no objects. */
final class ProtobufRows {
  // Each is a field number shifted over a wire type.
  private static final int ROW = 2 << 3 | 2;
  private static final int CELL = 1 << 3 | 2;
  private static final int VARCHAR = 1 << 3 | 2;
  private static final int SINT64 = 2 << 3;
  private static final int TIMESTAMP = 3 << 3;
  private static final int BOOLEAN = 4 << 3;
  private static final int DOUBLE = 5 << 3 | 1;

  /** Its tag and length, and its value's tag and length or number. */
  private static final int MAX_CELL_BYTES_BESIDE_TEXT = 16;

  /** A row's tag and length. */
  private static final int MAX_HEAD_BYTES = 6;

  private static final VarHandle DOUBLES =
      MethodHandles.byteArrayViewVarHandle(double[].class, ByteOrder.LITTLE_ENDIAN);

  /** A row's length comes first, so its cells are gathered here, after room for that. */
  private byte[] bytes = new byte[0];

  /** Throws {@link TermException}, and writes nothing, for a row that protobuf cannot carry. */
  void write(List<ColumnType> types, TermReader row, ByteBuf out) {
    int count = row.tuple();
    int end = MAX_HEAD_BYTES;
    reserve(end);
    for (int i = 0; i < count; i++) {
      end = cell(types.get(i), row, end);
    }
    int start = MAX_HEAD_BYTES - 1 - computeUInt32SizeNoTag(end - MAX_HEAD_BYTES);
    varint(put(start, ROW), end - MAX_HEAD_BYTES);
    out.writeBytes(bytes, start, end - start);
  }

  /** Like all that write, this takes where to start and returns where it ended. */
  private int cell(ColumnType type, TermReader row, int start) {
    reserve(start + MAX_CELL_BYTES_BESIDE_TEXT);
    int at = put(start, CELL);
    if (row.peek() == Tag.NIL) {
      row.skip();
      return put(at, 0);
    }
    if (row.takeAtom("undefined")) {
      return put(at, 0);
    }
    return switch (type) {
      case VARCHAR, BLOB -> text(at, row);
      case SINT64 -> integer(at, SINT64, row.integer());
      case TIMESTAMP -> integer(at, TIMESTAMP, row.integer());
      case DOUBLE -> real(at, row.real());
      case BOOLEAN -> put(put(put(at, 2), BOOLEAN), bool(row) ? 1 : 0);
    };
  }

  private int text(int start, TermReader row) {
    int length = row.passBinary();
    reserve(start + MAX_CELL_BYTES_BESIDE_TEXT + length);
    int at = varint(start, 1L + computeUInt32SizeNoTag(length) + length);
    at = varint(put(at, VARCHAR), length);
    row.buffer().getBytes(row.position() - length, bytes, at, length);
    return at + length;
  }

  private int integer(int start, int field, long value) {
    int end = varint(put(start + 1, field), encodeZigZag64(value));
    put(start, end - start - 1);
    return end;
  }

  private int real(int start, double value) {
    int at = put(put(start, 1 + Double.BYTES), DOUBLE);
    DOUBLES.set(bytes, at, value);
    return at + Double.BYTES;
  }

  private static boolean bool(TermReader row) {
    boolean value = row.takeAtom("true");
    if (!value && !row.takeAtom("false")) {
      throw new TermException("a boolean cell is neither true nor false");
    }
    return value;
  }

  private int varint(int start, long value) {
    int at = start;
    for (; value >>> 7 != 0; value >>>= 7) {
      at = put(at, (int) value | 0x80);
    }
    return put(at, (int) value);
  }

  private int put(int at, int value) {
    bytes[at] = (byte) value;
    return at + 1;
  }

  private void reserve(int size) {
    if (size > bytes.length) {
      bytes = Arrays.copyOf(bytes, size + size / 4);
    }
  }
}
