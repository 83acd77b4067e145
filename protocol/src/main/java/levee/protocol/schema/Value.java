package levee.protocol.schema;

import com.google.protobuf.ByteString;
import java.math.BigInteger;

/** What one cell holds. Timestamps are integers, and text is bytes: Riak checks no encoding. */
public sealed interface Value {
  Value NULL = new Null();

  static Value text(String text) {
    return new Bytes(ByteString.copyFromUtf8(text));
  }

  /** An {@link Int} where that is wide enough, else a {@link BigInt}. */
  static Value integer(BigInteger value) {
    return value.bitLength() < Long.SIZE ? new Int(value.longValue()) : new BigInt(value);
  }

  record Null() implements Value {}

  record Int(long value) implements Value {}

  /** An integer beyond 64 bits. Riak takes one in SQL and in TTB, but not in protobuf. */
  record BigInt(BigInteger value) implements Value {
    public BigInt {
      if (value.bitLength() < Long.SIZE) {
        throw new IllegalArgumentException(value + " fits in 64 bits: use Value.integer");
      }
    }
  }

  record Real(double value) implements Value {}

  record Bool(boolean value) implements Value {}

  record Bytes(ByteString value) implements Value {}
}
