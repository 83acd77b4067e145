package levee.protocol.schema;

/** The types that a Riak TS column can have. */
public enum ColumnType {
  VARCHAR,
  SINT64,
  DOUBLE,
  TIMESTAMP,
  BOOLEAN,
  BLOB
}
