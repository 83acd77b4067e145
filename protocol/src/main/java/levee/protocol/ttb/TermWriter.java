package levee.protocol.ttb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import java.math.BigInteger;
import java.util.List;
import levee.protocol.schema.RiakVersion;

/** Appends terms to a buffer, spelled as Riak spells them. */
public final class TermWriter {
  private static final int MAX_STRING_BYTES = 0xffff;

  private final ByteBuf out;
  private final boolean binaryFloats;

  /** Writes doubles as text, which every version reads. */
  public TermWriter(ByteBuf out) {
    this(out, /* binaryFloats= */ false);
  }

  private TermWriter(ByteBuf out, boolean binaryFloats) {
    this.out = out;
    this.binaryFloats = binaryFloats;
  }

  /** A writer to the same buffer. The Erlang of 3.0 gives a double 9 bytes, and the older 32. */
  public TermWriter spelledAs(RiakVersion version) {
    return new TermWriter(out, version != RiakVersion.TS_1_5);
  }

  /** The byte that precedes the outermost term. */
  public TermWriter version() {
    out.writeByte(Tag.VERSION);
    return this;
  }

  /** Opens a tuple; its items follow. */
  public TermWriter tuple(int arity) {
    if (arity <= 0xff) {
      out.writeByte(Tag.SMALL_TUPLE).writeByte(arity);
    } else {
      out.writeByte(Tag.LARGE_TUPLE).writeInt(arity);
    }
    return this;
  }

  /** Opens a list; its items follow, and then {@link #nil}. */
  public TermWriter list(int count) {
    if (count > 0) {
      out.writeByte(Tag.LIST).writeInt(count);
    }
    return this;
  }

  public TermWriter nil() {
    out.writeByte(Tag.NIL);
    return this;
  }

  public TermWriter atom(String name) {
    out.writeByte(Tag.ATOM).writeShort(name.length()).writeCharSequence(name, ISO_8859_1);
    return this;
  }

  public TermWriter binary(ByteString value) {
    out.writeByte(Tag.BINARY).writeInt(value.size()).writeBytes(value.toByteArray());
    return this;
  }

  public TermWriter integer(long value) {
    if (value >= 0 && value <= 0xff) {
      out.writeByte(Tag.SMALL_INTEGER).writeByte((int) value);
    } else if (value == (int) value) {
      out.writeByte(Tag.INTEGER).writeInt((int) value);
    } else {
      big(BigInteger.valueOf(value));
    }
    return this;
  }

  private void big(BigInteger value) {
    BigInteger magnitude = value.abs();
    int length = (magnitude.bitLength() + 7) / 8;
    if (length <= 0xff) {
      out.writeByte(Tag.SMALL_BIG).writeByte(length);
    } else {
      out.writeByte(Tag.LARGE_BIG).writeInt(length);
    }
    out.writeBoolean(value.signum() < 0);
    byte[] bigEndian = magnitude.toByteArray();
    for (int i = 1; i <= length; i++) {
      out.writeByte(bigEndian[bigEndian.length - i]);
    }
  }

  /** A finite double: Erlang has no others. */
  private TermWriter real(double value) {
    if (binaryFloats) {
      out.writeByte(Tag.BINARY_FLOAT).writeDouble(value);
    } else {
      TextFloats.write(out.writeByte(Tag.TEXT_FLOAT), value);
    }
    return this;
  }

  public TermWriter term(Term term) {
    if (term instanceof Term.Atom atom) {
      atom(atom.name());
    } else if (term instanceof Term.Int integer) {
      integer(integer.value());
    } else if (term instanceof Term.BigInt big) {
      big(big.value());
    } else if (term instanceof Term.Real real) {
      real(real.value());
    } else if (term instanceof Term.Binary binary) {
      binary(binary.value());
    } else if (term instanceof Term.Tuple tuple) {
      tuple(tuple.items().size());
      tuple.items().forEach(this::term);
    } else {
      seq(((Term.Seq) term).items());
    }
    return this;
  }

  private void seq(List<Term> items) {
    if (!items.isEmpty()
        && items.size() <= MAX_STRING_BYTES
        && items.stream().allMatch(item -> item instanceof Term.Int i && i.value() >>> 8 == 0)) {
      out.writeByte(Tag.STRING).writeShort(items.size());
      items.forEach(item -> out.writeByte((int) ((Term.Int) item).value()));
    } else {
      list(items.size());
      items.forEach(this::term);
      nil();
    }
  }
}
