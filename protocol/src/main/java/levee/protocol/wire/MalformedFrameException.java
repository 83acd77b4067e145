package levee.protocol.wire;

/** Bytes that are not the message expected. The text gives the cause and never quotes them. */
public final class MalformedFrameException extends RuntimeException {
  public MalformedFrameException(String message) {
    super(message);
  }

  public MalformedFrameException(Exception cause) {
    super(cause.getMessage(), cause);
  }
}
