package levee.protocol.ttb;

/** Bytes that are not the term expected. The message never quotes them. */
public final class TermException extends RuntimeException {
  private final boolean truncated;

  public TermException(String message) {
    this(message, false);
  }

  // No stack trace: a reader of a stream meets a truncated term at the end of every chunk.
  private TermException(String message, boolean truncated) {
    super(message, null, false, false);
    this.truncated = truncated;
  }

  static TermException truncation() {
    return new TermException("the term is cut short", true);
  }

  /** Whether more bytes might have completed the term. */
  public boolean truncated() {
    return truncated;
  }
}
