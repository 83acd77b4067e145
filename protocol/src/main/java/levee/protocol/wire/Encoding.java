package levee.protocol.wire;

/** The two encodings of Riak TS's messages. A reply has the encoding of its request. */
public enum Encoding {
  PROTOBUF,
  /** Erlang's term-to-binary format, carried by message code 104. */
  TTB
}
