package levee.protocol.result;

import static com.google.protobuf.CodedOutputStream.computeUInt32SizeNoTag;
import static com.google.protobuf.CodedOutputStream.computeUInt64SizeNoTag;
import static com.google.protobuf.CodedOutputStream.encodeZigZag64;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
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

  /** A row's length comes first, so its cells are gathered here. */
  private final ByteBuf cells = Unpooled.buffer();

  /** Throws {@link TermException}, and writes nothing, for a row that protobuf cannot carry. */
  void write(List<ColumnType> types, TermReader row, ByteBuf out) {
    cells.clear();
    int count = row.tuple();
    for (int i = 0; i < count; i++) {
      cell(types.get(i), row);
    }
    varint(out.writeByte(ROW), cells.readableBytes());
    out.writeBytes(cells);
  }

  private void cell(ColumnType type, TermReader row) {
    cells.writeByte(CELL);
    if (row.peek() == Tag.NIL) {
      row.skip();
      cells.writeByte(0);
    } else if (row.takeAtom("undefined")) {
      cells.writeByte(0);
    } else {
      switch (type) {
        case VARCHAR, BLOB -> text(row);
        case SINT64 -> integer(SINT64, row.integer());
        case TIMESTAMP -> integer(TIMESTAMP, row.integer());
        case DOUBLE ->
            cells.writeByte(1 + Double.BYTES).writeByte(DOUBLE).writeDoubleLE(row.real());
        case BOOLEAN -> cells.writeByte(2).writeByte(BOOLEAN).writeBoolean(bool(row));
      }
    }
  }

  private void text(TermReader row) {
    int length = row.passBinary();
    varint(cells, 1L + computeUInt32SizeNoTag(length) + length);
    varint(cells.writeByte(VARCHAR), length);
    cells.writeBytes(row.buffer(), row.position() - length, length);
  }

  private void integer(int field, long value) {
    long zigZag = encodeZigZag64(value);
    varint(cells.writeByte(1 + computeUInt64SizeNoTag(zigZag)).writeByte(field), zigZag);
  }

  private static boolean bool(TermReader row) {
    boolean value = row.takeAtom("true");
    if (!value && !row.takeAtom("false")) {
      throw new TermException("a boolean cell is neither true nor false");
    }
    return value;
  }

  private static void varint(ByteBuf out, long value) {
    for (; value >>> 7 != 0; value >>>= 7) {
      out.writeByte((int) value | 0x80);
    }
    out.writeByte((int) value);
  }
}
