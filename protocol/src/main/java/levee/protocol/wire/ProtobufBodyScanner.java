package levee.protocol.wire;

import com.google.protobuf.WireFormat;
import io.netty.buffer.ByteBuf;
import levee.protocol.pb.Riak;
import org.jspecify.annotations.Nullable;

/** Hops over the outermost fields of an error, a query's reply or a frame of a stream. */
final class ProtobufBodyScanner extends ReplyBodyScanner {
  private enum Step {
    TAG,
    NUMBER,
    LENGTH
  }

  private static final int ROW_TAG =
      (Riak.TsRowsResp.ROWS_FIELD_NUMBER << 3) | WireFormat.WIRETYPE_LENGTH_DELIMITED;

  private final int code;

  /** The one numeric field of interest: an error's code, or a stream's {@code done}. */
  private final int numberField;

  private Step step = Step.TAG;
  private long varint;
  private int shift;
  private long field;
  private long bytesLeft;
  private long number;
  private long rows;

  ProtobufBodyScanner(int code) {
    this.code = code;
    this.numberField =
        switch (code) {
          case MessageCode.ERROR -> Riak.ErrorResp.ERRCODE_FIELD_NUMBER;
          case MessageCode.LIST_BUCKETS_REPLY,
              MessageCode.LIST_KEYS_REPLY,
              MessageCode.TS_LIST_KEYS_REPLY ->
              2;
          case MessageCode.MAP_REDUCE_REPLY,
              MessageCode.BUCKET_FOLD_REPLY,
              MessageCode.INDEX_BODY_REPLY,
              MessageCode.TS_QUERY_REPLY ->
              3;
          case MessageCode.INDEX_REPLY -> 4;
          default -> throw new MalformedFrameException("unexpected reply code " + code);
        };
  }

  @Override
  void accept(ByteBuf chunk, int at, int end) {
    while (at < end) {
      if (bytesLeft > 0) {
        int passed = (int) Math.min(bytesLeft, end - at);
        if (code == MessageCode.ERROR && field == Riak.ErrorResp.ERRMSG_FIELD_NUMBER) {
          keepText(chunk, at, passed);
        }
        at += passed;
        bytesLeft -= passed;
        continue;
      }
      if (code == MessageCode.TS_QUERY_REPLY && whole()) {
        at = passShortRows(chunk, at, end);
      }
      byte next = chunk.getByte(at++);
      varint |= (long) (next & 0x7f) << shift;
      shift += 7;
      if (next >= 0) {
        onVarint(varint);
        varint = 0;
        shift = 0;
      } else if (shift >= Long.SIZE) {
        throw new MalformedFrameException("a protobuf number does not fit in 64 bits");
      }
    }
  }

  /** Counts rows whose length takes one byte with one read each, and leaves at least a byte. */
  private int passShortRows(ByteBuf chunk, int from, int end) {
    int at = from;
    int passed = 0;
    while (end - at > 2) {
      int head = chunk.getShortLE(at);
      int size = 2 + (head >> 8);
      if ((head & 0x80ff) != ROW_TAG || size >= end - at) {
        break;
      }
      // While rows are of one size, the processor need not wait for each length.
      do {
        at += size;
        passed++;
      } while (size < end - at && chunk.getShortLE(at) == head);
    }
    rows += passed;
    return at;
  }

  private void onVarint(long value) {
    if (step == Step.TAG) {
      onTag(value);
      return;
    }
    if (step == Step.LENGTH) {
      bytesLeft = value < 0 ? Long.MAX_VALUE : value;
      if (code == MessageCode.TS_QUERY_REPLY && field == Riak.TsRowsResp.ROWS_FIELD_NUMBER) {
        rows++;
      }
    } else if (field == numberField) {
      number = value;
    }
    step = Step.TAG;
  }

  private void onTag(long tag) {
    field = tag >>> 3;
    switch ((int) tag & 7) {
      case WireFormat.WIRETYPE_VARINT -> step = Step.NUMBER;
      case WireFormat.WIRETYPE_LENGTH_DELIMITED -> step = Step.LENGTH;
      case WireFormat.WIRETYPE_FIXED64 -> bytesLeft = Long.BYTES;
      case WireFormat.WIRETYPE_FIXED32 -> bytesLeft = Integer.BYTES;
      default -> throw new MalformedFrameException("a protobuf field has an unknown wire type");
    }
  }

  @Override
  boolean whole() {
    return step == Step.TAG && shift == 0 && bytesLeft == 0;
  }

  @Override
  long rows() {
    return rows;
  }

  @Override
  @Nullable RiakError error() {
    return code == MessageCode.ERROR ? new RiakError((int) number, text()) : null;
  }

  @Override
  boolean endsStream() {
    return code == MessageCode.ERROR || number != 0;
  }
}
