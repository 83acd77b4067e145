package levee.protocol.wire;

/** The atoms with which Riak's replies in TTB start. */
public final class TtbRecords {
  public static final String QUERY_REPLY = "tsqueryresp";
  public static final String GET_REPLY = "tsgetresp";
  static final String PUT_REPLY = "tsputresp";

  private TtbRecords() {}
}
