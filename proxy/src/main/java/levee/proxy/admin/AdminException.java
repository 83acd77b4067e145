package levee.proxy.admin;

/**
 * An HTTP error. A handler throws it to answer {@code {"error": message}}, and {@link AdminClient}
 * throws it again on the other side.
 */
public final class AdminException extends RuntimeException {
  private final int status;

  public AdminException(int status, String message) {
    super(message);
    this.status = status;
  }

  public int status() {
    return status;
  }
}
