package levee.protocol.wire;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.function.Consumer;
import levee.protocol.ttb.Tag;
import levee.protocol.ttb.TermWriter;
import org.jspecify.annotations.Nullable;

/**
 * Reads the head of {@code {rpberrorresp, Text, Code}} or {@code {tsqueryresp, {Names, Types,
 * Rows}}}. A list starts with its length, so the rows themselves are never looked at.
 */
final class TtbBodyScanner extends ReplyBodyScanner {
  private enum Step {
    VERSION,
    RECORD,
    NAME,
    ERROR_TEXT,
    ERROR_CODE,
    RESULT,
    COLUMNS,
    ROWS,
    DONE
  }

  private static final int NO_TAG = -1;

  /** How Riak starts a result, and its answer to a put. */
  private static final ByteBuf RESULT_HEAD =
      head(t -> t.tuple(2).atom(TtbRecords.QUERY_REPLY).tuple(3));

  private static final ByteBuf STORED = head(t -> t.tuple(1).atom(TtbRecords.PUT_REPLY));

  private Step step = Step.VERSION;

  // The term being read: its tag, then a big-endian size, then for some that many bytes.
  private int tag = NO_TAG;
  private int sizeBytesLeft;
  private long size;
  private long bytesLeft;

  /** Terms still to pass before the rows: at first the list of names and that of types. */
  private long columnTermsLeft = 2;

  private long rows;
  private @Nullable RiakError error;

  private static ByteBuf head(Consumer<TermWriter> terms) {
    ByteBuf head = Unpooled.buffer();
    terms.accept(new TermWriter(head).version());
    return head;
  }

  @Override
  void accept(ByteBuf chunk, int at, int end) {
    if (step == Step.VERSION && startsWith(chunk, at, end, RESULT_HEAD)) {
      step = Step.COLUMNS;
      at += RESULT_HEAD.writerIndex();
    } else if (step == Step.VERSION && startsWith(chunk, at, end, STORED)) {
      step = Step.DONE;
    }
    while (at < end && step != Step.DONE) {
      if (tag == NO_TAG) {
        at = step == Step.COLUMNS ? passWholeNames(chunk, at, end) : at;
        tag = chunk.getUnsignedByte(at++);
        sizeBytesLeft = sizeBytes(tag);
        size = 0;
      }
      if (sizeBytesLeft > 0 && at < end) {
        int taken = Math.min(sizeBytesLeft, end - at);
        size = taken == Integer.BYTES ? chunk.getUnsignedInt(at) : moreSize(chunk, at, taken);
        at += taken;
        sizeBytesLeft -= taken;
        bytesLeft = sizeBytesLeft == 0 && (tag == Tag.ATOM || tag == Tag.BINARY) ? size : 0;
      }
      if (bytesLeft > 0) {
        int passed = (int) Math.min(bytesLeft, end - at);
        if (step != Step.COLUMNS) {
          keepText(chunk, at, passed);
        }
        at += passed;
        bytesLeft -= passed;
      }
      if (sizeBytesLeft == 0 && bytesLeft == 0) {
        step = afterTerm();
        tag = NO_TAG;
      }
    }
  }

  private static boolean startsWith(ByteBuf chunk, int at, int end, ByteBuf head) {
    return head.writerIndex() <= end - at
        && ByteBufUtil.equals(chunk, at, head, 0, head.writerIndex());
  }

  /** Passes columns' names and types with one read each, and leaves at least a byte. */
  private int passWholeNames(ByteBuf chunk, int from, int end) {
    int at = from;
    while (columnTermsLeft > 1 && end - at >= Long.BYTES) {
      long head = chunk.getLong(at);
      long bytes =
          switch ((int) (head >>> 56)) {
            case Tag.BINARY -> 1 + Integer.BYTES + (head >>> 24 & 0xffff_ffffL);
            case Tag.ATOM -> 1 + Short.BYTES + (head >>> 40 & 0xffff);
            default -> Long.MAX_VALUE;
          };
      if (bytes >= end - at) {
        break;
      }
      at += (int) bytes;
      columnTermsLeft--;
    }
    return at;
  }

  private long moreSize(ByteBuf chunk, int at, int count) {
    long more = size;
    for (int i = 0; i < count; i++) {
      more = more << 8 | chunk.getUnsignedByte(at + i);
    }
    return more;
  }

  private static int sizeBytes(int tag) {
    return switch (tag) {
      case Tag.VERSION, Tag.NIL -> 0;
      case Tag.SMALL_TUPLE, Tag.SMALL_INTEGER -> 1;
      case Tag.ATOM -> 2;
      case Tag.LIST, Tag.BINARY, Tag.INTEGER -> 4;
      default -> throw unexpected(tag);
    };
  }

  private Step afterTerm() {
    return switch (step) {
      case VERSION -> expect(tag == Tag.VERSION, Step.RECORD);
      // CREATE TABLE is answered with a bare atom.
      case RECORD -> tag == Tag.ATOM ? Step.DONE : expect(tag == Tag.SMALL_TUPLE, Step.NAME);
      case NAME -> expect(tag == Tag.ATOM, afterName());
      case ERROR_TEXT -> expect(tag == Tag.BINARY, Step.ERROR_CODE);
      case ERROR_CODE -> {
        error = new RiakError((int) size, text());
        yield expect(tag == Tag.INTEGER || tag == Tag.SMALL_INTEGER, Step.DONE);
      }
      case RESULT -> expect(tag == Tag.SMALL_TUPLE, Step.COLUMNS);
      case COLUMNS -> {
        columnTermsLeft += tag == Tag.LIST ? size : -1;
        yield columnTermsLeft == 0 ? Step.ROWS : Step.COLUMNS;
      }
      case ROWS -> {
        rows = size;
        yield expect(tag == Tag.LIST || tag == Tag.NIL, Step.DONE);
      }
      case DONE -> Step.DONE;
    };
  }

  private Step afterName() {
    String name = text();
    dropText();
    return switch (name) {
      case RiakError.TTB_RECORD -> Step.ERROR_TEXT;
      case TtbRecords.QUERY_REPLY -> Step.RESULT;
      default -> Step.DONE;
    };
  }

  private Step expect(boolean met, Step next) {
    if (!met) {
      throw unexpected(tag);
    }
    return next;
  }

  private static MalformedFrameException unexpected(int tag) {
    return new MalformedFrameException("unexpected tag " + tag + " in a TTB reply");
  }

  @Override
  boolean whole() {
    return step == Step.DONE;
  }

  @Override
  long rows() {
    return rows;
  }

  @Override
  @Nullable RiakError error() {
    return error;
  }

  @Override
  boolean endsStream() {
    return true;
  }
}
