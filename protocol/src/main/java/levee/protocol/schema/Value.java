package levee.protocol.schema;

import com.google.protobuf.ByteString;

/** What one cell holds. Timestamps are integers, and text is bytes: Riak checks no encoding. */
public sealed interface Value {
  Value NULL = new Null();

  static Value text(String text) {
    return new Bytes(ByteString.copyFromUtf8(text));
  }

  record Null() implements Value {}

  record Int(long value) implements Value {}

  record Real(double value) implements Value {}

  record Bool(boolean value) implements Value {}

  record Bytes(ByteString value) implements Value {}
}
