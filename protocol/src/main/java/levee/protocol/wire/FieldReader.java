package levee.protocol.wire;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import com.google.protobuf.WireFormat;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Walks over a protobuf message's fields as Riak's decoder does. The library's parser would not do:
 * it merges a repeated message where Riak keeps the last, and skips the fields inside a group where
 * Riak reads them, so the two could see different queries in one frame.
 */
final class FieldReader {
  /** Little-endian. */
  private final ByteBuffer bytes;

  private final int end;
  private int at;
  private long tag;
  private int varintStart;

  /** The number that the field holds, or the length of its bytes, which end at {@link #at}. */
  private long value;

  FieldReader(ByteBuf bytes, int from, int end) {
    this(bytes.nioBuffer(0, end).slice().order(ByteOrder.LITTLE_ENDIAN), from, end);
  }

  private FieldReader(ByteBuffer bytes, int from, int end) {
    this.bytes = bytes;
    this.at = from;
    this.end = end;
  }

  /** Moves to the next field, if there is one. */
  boolean next() {
    // Nearly every field has a byte for its tag and a byte for its length.
    int head = end - at >= 2 ? bytes.getShort(at) : 0;
    if ((head & 0x8087) != WireFormat.WIRETYPE_LENGTH_DELIMITED || head >> 8 > end - at - 2) {
      return nextOfAnyForm();
    }
    tag = head & 0xff;
    value = head >> 8;
    at += 2 + (head >> 8);
    return true;
  }

  private boolean nextOfAnyForm() {
    if (at == end) {
      return false;
    }
    tag = varint();
    switch (wireType()) {
      case WireFormat.WIRETYPE_VARINT -> {
        varintStart = at;
        value = varint();
      }
      case WireFormat.WIRETYPE_FIXED64 -> value = bytes.getLong(take(Long.BYTES));
      case WireFormat.WIRETYPE_FIXED32 -> value = bytes.getInt(take(Integer.BYTES));
      case WireFormat.WIRETYPE_LENGTH_DELIMITED -> {
        value = varint();
        take(value);
      }
      case WireFormat.WIRETYPE_START_GROUP, WireFormat.WIRETYPE_END_GROUP -> value = 0;
      default -> throw new MalformedFrameException("a protobuf field has an unknown wire type");
    }
    return true;
  }

  /** Passes the short fields that follow with this one's tag, such as the other rows of a put. */
  void passRepeats() {
    int next = at;
    while (wireType() == WireFormat.WIRETYPE_LENGTH_DELIMITED && end - next >= 2) {
      int head = bytes.getShort(next);
      if ((head & 0x8080) != 0 || (head & 0xff) != tag || head >> 8 > end - next - 2) {
        break;
      }
      next += 2 + (head >> 8);
    }
    at = next;
  }

  /** To where a later field starts. */
  void moveTo(int position) {
    at = position;
  }

  boolean is(int fieldNumber) {
    return tag >>> 3 == fieldNumber;
  }

  /** To Riak only 1 is true. */
  boolean flag() {
    return isVarint() && value == 1;
  }

  boolean isVarint() {
    return wireType() == WireFormat.WIRETYPE_VARINT;
  }

  long number() {
    return value;
  }

  int length() {
    if (wireType() != WireFormat.WIRETYPE_LENGTH_DELIMITED) {
      throw new MalformedFrameException("protobuf field " + (tag >>> 3) + " has the wrong type");
    }
    return (int) value;
  }

  /** The little-endian buffer that positions refer to. */
  ByteBuffer view() {
    return bytes;
  }

  /** Where the number starts, if the field {@link #isVarint}. */
  int varintStart() {
    return varintStart;
  }

  /** Where the field ends. */
  int position() {
    return at;
  }

  ByteString bytes() {
    byte[] copy = new byte[length()];
    bytes.get(at - copy.length, copy);
    return UnsafeByteOperations.unsafeWrap(copy);
  }

  FieldReader message() {
    return new FieldReader(bytes, at - length(), at);
  }

  private int wireType() {
    return (int) tag & 7;
  }

  private long varint() {
    byte first = bytes.get(take(1));
    return first >= 0 ? first : longVarint(first & 0x7f);
  }

  /** Riak takes any amount of zero padding. */
  private long longVarint(long lowBits) {
    long result = lowBits;
    for (int shift = 7; ; shift = Math.min(shift + 7, Long.SIZE)) {
      byte next = bytes.get(take(1));
      long bits = next & 0x7f;
      if (Long.numberOfLeadingZeros(bits) < shift) {
        throw new MalformedFrameException("a protobuf number does not fit in 64 bits");
      }
      result |= bits << shift;
      if (next >= 0) {
        return result;
      }
    }
  }

  private int take(long count) {
    if (count < 0 || count > end - at) {
      throw new MalformedFrameException("the protobuf message is cut short");
    }
    int start = at;
    at += (int) count;
    return start;
  }
}
