package levee.protocol.ttb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/**
 * Walks over terms in a buffer without moving it, and builds only those asked for. Every method
 * throws {@link TermException} if the next term is not of its kind, or is cut short.
 */
public final class TermReader {
  /** Riak's own messages nest six deep at most. */
  private static final int MAX_DEPTH = 64;

  private static final int MAX_BIG_BYTES = 1024;

  private final ByteBuf bytes;

  /** The same bytes, read without Netty's check of the reference count. */
  private final ByteBuffer view;

  private final int end;
  private int at;

  /** Reads bare terms, with no version byte, from {@code from} up to {@code end}. */
  public TermReader(ByteBuf bytes, int from, int end) {
    this(bytes, bytes.nioBuffer(0, end).slice(), from, end);
  }

  private TermReader(ByteBuf bytes, ByteBuffer view, int from, int end) {
    this.bytes = bytes;
    this.view = view;
    this.at = from;
    this.end = end;
  }

  /** Another reader of the same buffer, which must not reach past this one's end. */
  public TermReader over(int from, int to) {
    return new TermReader(bytes, view, from, to);
  }

  /**
   * Reads what {@code term_to_binary} wrote. Of a compressed term only the first {@code
   * maxInflatedBytes} are inflated, so that a longer one reads as cut short.
   */
  public static TermReader open(ByteBuf bytes, int from, int end, int maxInflatedBytes) {
    TermReader reader = new TermReader(bytes, from, end);
    if (reader.u8() != Tag.VERSION) {
      throw new TermException("it is not an Erlang term");
    }
    return reader.peek() == Tag.COMPRESSED ? reader.inflate(maxInflatedBytes) : reader;
  }

  private TermReader inflate(int maxBytes) {
    at++;
    int declared = u32();
    int wanted = Math.min(declared, maxBytes);
    // Grows with what really inflates, since the declared size is the sender's claim.
    ByteBuf out = Unpooled.buffer(Math.min(wanted, 4096));
    Inflater inflater = new Inflater();
    try {
      inflater.setInput(bytes.nioBuffer(at, end - at));
      int count;
      do {
        out.ensureWritable(Math.max(1, out.writerIndex()));
        count = inflater.inflate(out.array(), out.writerIndex(), out.writableBytes());
        out.writerIndex(out.writerIndex() + count);
      } while (count > 0 && out.writerIndex() <= wanted);
      if (declared <= maxBytes && (out.writerIndex() != declared || !inflater.finished())) {
        throw new TermException("the compressed term is not of the size it declares");
      }
      return new TermReader(out, 0, Math.min(wanted, out.writerIndex()));
    } catch (DataFormatException e) {
      throw new TermException("the compressed term is damaged");
    } finally {
      inflater.end();
    }
  }

  /** The buffer that positions refer to: after inflating, not the one that was opened. */
  public ByteBuf buffer() {
    return bytes;
  }

  public int position() {
    return at;
  }

  /** The tag of the next term. */
  public int peek() {
    if (at >= end) {
      throw TermException.truncation();
    }
    return Byte.toUnsignedInt(view.get(at));
  }

  /** Enters a tuple and returns its arity. */
  public int tuple() {
    int tag = u8();
    return switch (tag) {
      case Tag.SMALL_TUPLE -> u8();
      case Tag.LARGE_TUPLE -> u32();
      default -> throw unexpected("a tuple", tag);
    };
  }

  /**
   * Enters a list and returns how many items follow. Unless that is 0, the items are followed by
   * the rest of the list, to be entered in turn; it is nearly always empty.
   */
  public int list() {
    while (true) {
      int tag = u8();
      if (tag == Tag.NIL) {
        return 0;
      }
      if (tag != Tag.LIST) {
        throw unexpected("a list", tag);
      }
      int count = u32();
      if (count > 0) {
        return count;
      }
    }
  }

  /** Passes the next term if it is the atom with this ASCII name, and says whether it was. */
  public boolean takeAtom(String name) {
    int tag = peek();
    if (!isAtom(tag)) {
      return false;
    }
    int start = at++;
    int length = atomLength(tag);
    int text = take(length);
    boolean same = length == name.length();
    for (int i = 0; same && i < length; i++) {
      same = view.get(text + i) == name.charAt(i);
    }
    if (!same) {
      at = start;
    }
    return same;
  }

  /** Passes a binary and returns its length: its bytes end at {@link #position}. */
  public int passBinary() {
    int tag = u8();
    if (tag != Tag.BINARY) {
      throw unexpected("a binary", tag);
    }
    int length = u32();
    take(length);
    return length;
  }

  public ByteString binary() {
    byte[] copy = new byte[passBinary()];
    bytes.getBytes(at - copy.length, copy);
    return UnsafeByteOperations.unsafeWrap(copy);
  }

  /** An integer that fits in 64 bits. */
  public long integer() {
    int tag = u8();
    if (tag == Tag.SMALL_INTEGER) {
      return u8();
    }
    if (tag == Tag.INTEGER) {
      return view.getInt(take(4));
    }
    if (tag == Tag.SMALL_BIG && peek() < Long.BYTES) {
      int length = u8();
      int sign = take(1 + length);
      long magnitude = 0;
      for (int i = length; i > 0; i--) {
        magnitude = magnitude << 8 | Byte.toUnsignedInt(view.get(sign + i));
      }
      return view.get(sign) == 0 ? magnitude : -magnitude;
    }
    if (big(tag) instanceof Term.Int fits) {
      return fits.value();
    }
    throw new TermException("an integer does not fit in 64 bits");
  }

  public double real() {
    int tag = u8();
    return switch (tag) {
      case Tag.TEXT_FLOAT -> TextFloats.read(bytes, take(TextFloats.BYTES));
      case Tag.BINARY_FLOAT -> view.getDouble(take(Double.BYTES));
      default -> throw unexpected("a float", tag);
    };
  }

  /** Passes a list of integers, such as an Erlang string. */
  public void forEachInteger(LongConsumer action) {
    int tag;
    while ((tag = u8()) == Tag.LIST) {
      for (int left = u32(); left > 0; left--) {
        action.accept(integer());
      }
    }
    forEachInTail(tag, action);
  }

  private void forEachInTail(int tag, LongConsumer action) {
    if (tag == Tag.STRING) {
      for (int left = u16(); left > 0; left--) {
        action.accept(u8());
      }
    } else if (tag != Tag.NIL) {
      throw unexpected("the end of a list", tag);
    }
  }

  /** Builds the next term. */
  public Term term() {
    return term(0);
  }

  private Term term(int depth) {
    if (depth > MAX_DEPTH) {
      throw new TermException("terms are nested more than " + MAX_DEPTH + " deep");
    }
    int tag = peek();
    return switch (tag) {
      case Tag.SMALL_INTEGER, Tag.INTEGER -> new Term.Int(integer());
      case Tag.SMALL_BIG, Tag.LARGE_BIG -> big(u8());
      case Tag.TEXT_FLOAT, Tag.BINARY_FLOAT -> new Term.Real(real());
      case Tag.BINARY -> new Term.Binary(binary());
      case Tag.NIL, Tag.STRING, Tag.LIST -> seq(depth);
      case Tag.SMALL_TUPLE, Tag.LARGE_TUPLE -> {
        List<Term> items = new ArrayList<>();
        for (int left = tuple(); left > 0; left--) {
          items.add(term(depth + 1));
        }
        yield new Term.Tuple(items);
      }
      default -> atom();
    };
  }

  private Term atom() {
    int tag = u8();
    int length = atomLength(tag);
    boolean utf8 = tag == Tag.UTF8_ATOM || tag == Tag.SMALL_UTF8_ATOM;
    return new Term.Atom(bytes.toString(take(length), length, utf8 ? UTF_8 : ISO_8859_1));
  }

  private Term seq(int depth) {
    List<Term> items = new ArrayList<>();
    int tag;
    while ((tag = u8()) == Tag.LIST) {
      for (int left = u32(); left > 0; left--) {
        items.add(term(depth + 1));
      }
    }
    forEachInTail(tag, item -> items.add(new Term.Int(item)));
    return new Term.Seq(items);
  }

  private Term big(int tag) {
    int length = bigLength(tag);
    if (length > MAX_BIG_BYTES) {
      throw new TermException("an integer is longer than " + MAX_BIG_BYTES + " bytes");
    }
    int sign = take(1 + length);
    byte[] magnitude = new byte[length];
    for (int i = 0; i < length; i++) {
      magnitude[i] = view.get(sign + length - i);
    }
    BigInteger value = new BigInteger(view.get(sign) == 0 ? 1 : -1, magnitude);
    return value.bitLength() < Long.SIZE ? new Term.Int(value.longValue()) : new Term.BigInt(value);
  }

  /** Passes the next term, however deep, and builds nothing. */
  public void skip() {
    for (long pending = 1; pending > 0; pending--) {
      int tag = u8();
      switch (tag) {
        case Tag.NIL -> {}
        case Tag.SMALL_INTEGER -> take(1);
        case Tag.INTEGER -> take(4);
        case Tag.BINARY_FLOAT -> take(Double.BYTES);
        case Tag.TEXT_FLOAT -> take(TextFloats.BYTES);
        case Tag.SMALL_BIG, Tag.LARGE_BIG -> take(bigLength(tag) + 1L);
        case Tag.STRING -> take(u16());
        case Tag.BINARY -> take(u32());
        case Tag.SMALL_TUPLE -> pending += u8();
        case Tag.LARGE_TUPLE -> pending += u32();
        case Tag.LIST -> pending += u32() + 1L;
        default -> take(atomLength(tag));
      }
    }
  }

  private static boolean isAtom(int tag) {
    return tag == Tag.ATOM
        || tag == Tag.SMALL_ATOM
        || tag == Tag.UTF8_ATOM
        || tag == Tag.SMALL_UTF8_ATOM;
  }

  private int atomLength(int tag) {
    return switch (tag) {
      case Tag.ATOM, Tag.UTF8_ATOM -> u16();
      case Tag.SMALL_ATOM, Tag.SMALL_UTF8_ATOM -> u8();
      default -> throw unexpected("plain data", tag);
    };
  }

  private int bigLength(int tag) {
    return switch (tag) {
      case Tag.SMALL_BIG -> u8();
      case Tag.LARGE_BIG -> u32();
      default -> throw unexpected("an integer", tag);
    };
  }

  private static TermException unexpected(String wanted, int tag) {
    String found = tag == Tag.BIT_BINARY ? "a bit binary" : "tag " + tag;
    return new TermException("expected " + wanted + " but found " + found);
  }

  /** Passes {@code count} bytes and returns where they start. */
  private int take(long count) {
    if (count > end - at) {
      throw TermException.truncation();
    }
    int start = at;
    at += (int) count;
    return start;
  }

  private int u8() {
    int value = peek();
    at++;
    return value;
  }

  private int u16() {
    return view.getChar(take(2));
  }

  private int u32() {
    int size = view.getInt(take(4));
    if (size < 0) {
      throw new TermException("a term declares a size beyond 2 GB");
    }
    return size;
  }
}
