package levee.protocol.wire;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import levee.protocol.pb.Riak;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.Value;
import levee.protocol.ttb.Term;

/** One cell's value in each encoding. */
public final class Cells {
  private Cells() {}

  public static Term toTerm(Value value) {
    if (value instanceof Value.Int integer) {
      return new Term.Int(integer.value());
    } else if (value instanceof Value.BigInt big) {
      return new Term.BigInt(big.value());
    } else if (value instanceof Value.Real real) {
      return new Term.Real(real.value());
    } else if (value instanceof Value.Bool bool) {
      return Term.bool(bool.value());
    } else if (value instanceof Value.Bytes bytes) {
      return new Term.Binary(bytes.value());
    }
    return Term.NIL;
  }

  /** Throws {@link MalformedFrameException} for a term that no {@link Value} can hold. */
  public static Value fromTerm(Term term) {
    if (term instanceof Term.Int integer) {
      return new Value.Int(integer.value());
    } else if (term instanceof Term.BigInt big) {
      return new Value.BigInt(big.value());
    } else if (term instanceof Term.Real real) {
      return new Value.Real(real.value());
    } else if (term instanceof Term.Binary binary) {
      return new Value.Bytes(binary.value());
    } else if (term.equals(Term.NIL) || term.equals(Term.UNDEFINED)) {
      return Value.NULL;
    } else if (term.equals(Term.TRUE) || term.equals(Term.FALSE)) {
      return new Value.Bool(term.equals(Term.TRUE));
    } else if (term instanceof Term.Seq characters) {
      return new Value.Bytes(text(characters));
    }
    throw new MalformedFrameException("a cell holds no value of a column's type");
  }

  /** SHOW CREATE TABLE gives its text as a list of bytes. */
  private static ByteString text(Term.Seq characters) {
    byte[] text = new byte[characters.items().size()];
    for (int i = 0; i < text.length; i++) {
      if (!(characters.items().get(i) instanceof Term.Int character)) {
        throw new MalformedFrameException("a cell holds a list that is not text");
      }
      text[i] = (byte) character.value();
    }
    return ByteString.copyFrom(text);
  }

  /** The column's type tells a timestamp from another integer. */
  public static Riak.TsCell toProtobuf(Value value, ColumnType type) {
    Riak.TsCell.Builder cell = Riak.TsCell.newBuilder();
    if (value instanceof Value.Int integer && type == ColumnType.TIMESTAMP) {
      cell.setTimestampValue(integer.value());
    } else if (value instanceof Value.Int integer) {
      cell.setSint64Value(integer.value());
    } else if (value instanceof Value.Real real) {
      cell.setDoubleValue(real.value());
    } else if (value instanceof Value.Bool bool) {
      cell.setBooleanValue(bool.value());
    } else if (value instanceof Value.Bytes bytes) {
      cell.setVarcharValue(bytes.value());
    } else if (value instanceof Value.BigInt) {
      throw new IllegalArgumentException("protobuf cannot carry an integer beyond 64 bits");
    }
    return cell.build();
  }

  public static Value fromProtobuf(Riak.TsCell cell) {
    if (cell.hasVarcharValue()) {
      return new Value.Bytes(cell.getVarcharValue());
    } else if (cell.hasSint64Value()) {
      return new Value.Int(cell.getSint64Value());
    } else if (cell.hasTimestampValue()) {
      return new Value.Int(cell.getTimestampValue());
    } else if (cell.hasBooleanValue()) {
      return new Value.Bool(cell.getBooleanValue());
    } else if (cell.hasDoubleValue()) {
      return new Value.Real(cell.getDoubleValue());
    }
    return Value.NULL;
  }

  static Value parse(ByteString protobufCell) {
    try {
      return fromProtobuf(Riak.TsCell.parseFrom(protobufCell));
    } catch (InvalidProtocolBufferException e) {
      throw new MalformedFrameException(e);
    }
  }
}
