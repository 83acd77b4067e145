package levee.protocol.ttb;

import com.google.protobuf.ByteString;
import java.math.BigInteger;
import java.util.List;

/** An Erlang term of the kinds that Riak's messages hold, whatever its spelling on the wire. */
public sealed interface Term {
  /** The empty list, which is also Riak TS's NULL. */
  Term NIL = new Seq(List.of());

  Term UNDEFINED = new Atom("undefined");
  Term TRUE = new Atom("true");
  Term FALSE = new Atom("false");

  static Tuple tuple(Term... items) {
    return new Tuple(List.of(items));
  }

  static Seq list(Term... items) {
    return new Seq(List.of(items));
  }

  static Binary binary(String text) {
    return new Binary(ByteString.copyFromUtf8(text));
  }

  static Term bool(boolean value) {
    return value ? TRUE : FALSE;
  }

  record Atom(String name) implements Term {}

  record Int(long value) implements Term {}

  /** An integer that does not fit in 64 bits. */
  record BigInt(BigInteger value) implements Term {}

  record Real(double value) implements Term {}

  record Binary(ByteString value) implements Term {}

  record Tuple(List<Term> items) implements Term {}

  /** A proper list. An Erlang string is a list of integers. */
  record Seq(List<Term> items) implements Term {}
}
