package levee.proxy.cluster;

import levee.protocol.wire.RiakError;

/** A node answered one of Levee's own requests with an error. */
public final class RiakException extends Exception {
  private final RiakError error;

  public RiakException(RiakError error) {
    super("Riak error " + error.code() + ": " + error.message(), null, false, false);
    this.error = error;
  }

  public RiakError error() {
    return error;
  }
}
