package levee.protocol.merge;

/** The slices cannot be made into an answer. */
public final class MergeException extends RuntimeException {
  /** Whose error it is. */
  public enum Kind {
    /** Levee cannot hold the result. */
    TOO_LARGE,
    /** The whole query would have failed in Riak too, with this message. */
    ARITHMETIC
  }

  private final Kind kind;

  MergeException(Kind kind, String message) {
    super(message, null, false, false);
    this.kind = kind;
  }

  public Kind kind() {
    return kind;
  }
}
