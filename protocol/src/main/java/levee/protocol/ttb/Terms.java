package levee.protocol.ttb;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;
import levee.protocol.schema.RiakVersion;

/** Erlang's {@code term_to_binary} and {@code binary_to_term}. */
public final class Terms {
  private Terms() {}

  public static ByteString toBinary(Term term) {
    ByteBuf out = Unpooled.buffer();
    new TermWriter(out).version().term(term);
    return ByteString.copyFrom(out.nioBuffer());
  }

  /** A reader at a row of these cells, spelled as a node of this version would have sent it. */
  public static TermReader row(RiakVersion version, List<Term> cells) {
    ByteBuf out = Unpooled.buffer();
    new TermWriter(out).spelledAs(version).term(new Term.Tuple(cells));
    return new TermReader(out, 0, out.writerIndex());
  }

  /** Like Erlang, ignores bytes after the term. */
  public static Term fromBinary(ByteString bytes, int maxInflatedBytes) {
    ByteBuf in = Unpooled.wrappedBuffer(bytes.toByteArray());
    return TermReader.open(in, 0, bytes.size(), maxInflatedBytes).term();
  }
}
