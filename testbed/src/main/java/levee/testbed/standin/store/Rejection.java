package levee.testbed.standin.store;

import levee.protocol.wire.RiakError;

/** A request that Riak answers with an error, on a connection that stays open. */
public final class Rejection extends RuntimeException {
  private final int code;
  private final String text;

  public Rejection(int code, String text) {
    super(text, null, false, false);
    this.code = code;
    this.text = text;
  }

  public RiakError error() {
    return new RiakError(code, text);
  }
}
