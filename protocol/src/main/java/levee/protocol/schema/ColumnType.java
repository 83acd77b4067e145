package levee.protocol.schema;

/** The types that a Riak TS column can have. */
public enum ColumnType {
  VARCHAR,
  SINT64,
  DOUBLE,
  TIMESTAMP,
  BOOLEAN,
  BLOB;

  /** Whether the value is of this type. Riak converts nothing: 3 is no double, and NULL no type. */
  public boolean holds(Value value) {
    return switch (this) {
      case VARCHAR, BLOB -> value instanceof Value.Bytes;
      case SINT64, TIMESTAMP -> value instanceof Value.Int || value instanceof Value.BigInt;
      case DOUBLE -> value instanceof Value.Real;
      case BOOLEAN -> value instanceof Value.Bool;
    };
  }
}
