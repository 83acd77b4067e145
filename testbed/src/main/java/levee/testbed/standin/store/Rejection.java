package levee.testbed.standin.store;

import levee.protocol.wire.RiakError;

/** A request that Riak answers with an error, on a connection that stays open. */
public final class Rejection extends RuntimeException {
  private static final int QUERY_BUFFER = 1027;

  private final int code;
  private final String text;

  public Rejection(int code, String text) {
    super(text, null, false, false);
    this.code = code;
    this.text = text;
  }

  /** Riak TS 3.0's answer once a query has killed the process that all query buffers share. */
  static Rejection ofBufferCrash() {
    return new Rejection(
        QUERY_BUFFER, "Query buffer internal error: \"qbuf manager died/restarted mid-query\"");
  }

  /** A dead worker answers nothing. Riak says so after its timeout, and the stand-in at once. */
  static Rejection ofWorkerCrash() {
    return new Rejection(RiakError.TIMEOUT, "no response from backend");
  }

  public RiakError error() {
    return new RiakError(code, text);
  }
}
