package levee.protocol.merge;

import levee.protocol.wire.RiakError;

/** The slices cannot be made into an answer. */
public final class MergeException extends RuntimeException {
  private final RiakError error;

  MergeException(int code, String message) {
    super(message, null, false, false);
    this.error = new RiakError(code, message);
  }

  /** What to tell the client. */
  public RiakError error() {
    return error;
  }
}
