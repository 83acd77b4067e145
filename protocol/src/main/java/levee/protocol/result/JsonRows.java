package levee.protocol.result;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CharsetDecoder;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.Decimals;
import levee.protocol.ttb.Term;
import levee.protocol.ttb.TermException;
import levee.protocol.ttb.TermReader;

/** Turns TTB rows into the JSON that Riak's HTTP API would have sent, which is all ASCII. */
final class JsonRows {
  private static final String ESCAPED = "\"\\\b\f\n\r\t";
  private static final String ESCAPES = "\"\\bfnrt";

  private final CharsetDecoder utf8 = UTF_8.newDecoder();

  /** What goes before the first row. */
  ByteBuf head(Heading heading) {
    ByteBuf out = ascii("{\"columns\":[", Unpooled.buffer());
    for (int i = 0; i < heading.names().size(); i++) {
      quote(heading.names().get(i).toStringUtf8(), i == 0 ? out : out.writeByte(','));
    }
    return ascii("],\"rows\":[", out);
  }

  static void end(ByteBuf out) {
    ascii("]}", out);
  }

  /** Throws {@link TermException} for a row that JSON cannot carry. */
  void write(List<ColumnType> types, TermReader row, ByteBuf out) {
    int count = row.tuple();
    out.writeByte('[');
    for (int i = 0; i < count; i++) {
      cell(types.get(i), row, i == 0 ? out : out.writeByte(','));
    }
    out.writeByte(']');
  }

  private void cell(ColumnType type, TermReader row, ByteBuf out) {
    Term term = row.term();
    if (term instanceof Term.Binary binary && type == ColumnType.BLOB) {
      quote(Base64.getEncoder().encodeToString(binary.value().toByteArray()), out);
    } else if (term instanceof Term.Binary binary) {
      quote(decode(binary.value()), out);
    } else if (term instanceof Term.Int integer) {
      ascii(Long.toString(integer.value()), out);
    } else if (term instanceof Term.BigInt big) {
      ascii(big.value().toString(), out);
    } else if (term instanceof Term.Real real) {
      ascii(Decimals.text(real.value()), out);
    } else if (term.equals(Term.TRUE) || term.equals(Term.FALSE)) {
      ascii(Boolean.toString(term.equals(Term.TRUE)), out);
    } else if (term.equals(Term.NIL)) {
      ascii(type == ColumnType.BLOB ? "\"\"" : "[]", out);
    } else if (term instanceof Term.Atom atom) {
      quote(atom.name(), out);
    } else {
      throw new TermException("a cell holds no value of a column's type");
    }
  }

  private CharSequence decode(ByteString text) {
    try {
      return utf8.decode(text.asReadOnlyByteBuffer());
    } catch (CharacterCodingException e) {
      throw new TermException("a VARCHAR is not UTF-8, which JSON cannot carry");
    }
  }

  private static void quote(CharSequence text, ByteBuf out) {
    out.writeByte('"');
    for (int i = 0; i < text.length(); i++) {
      char character = text.charAt(i);
      int escape = ESCAPED.indexOf(character);
      if (escape >= 0) {
        out.writeByte('\\').writeByte(ESCAPES.charAt(escape));
      } else if (character < ' ' || character > '~') {
        ascii(HexFormat.of().toHexDigits(character), ascii("\\u", out));
      } else {
        out.writeByte(character);
      }
    }
    out.writeByte('"');
  }

  private static ByteBuf ascii(String text, ByteBuf out) {
    out.writeCharSequence(text, US_ASCII);
    return out;
  }
}
