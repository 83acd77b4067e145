package levee.proxy.admin;

import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An HTTP error. A handler throws it to answer {@code {"error": message}}, and {@link AdminClient}
 * throws it again on the other side.
 */
public final class AdminException extends RuntimeException {
  private static final Logger LOG = LoggerFactory.getLogger(AdminServer.class);

  private final int status;

  public AdminException(int status, String message) {
    super(message);
    this.status = status;
  }

  /** What to answer for a handler's failure. One that was not meant for the client is logged. */
  static AdminException of(Throwable failure) {
    if (failure instanceof AdminException error) {
      return error;
    }
    if ((failure instanceof ExecutionException || failure instanceof CompletionException)
        && failure.getCause() != null) {
      return of(failure.getCause());
    }
    if (failure instanceof InterruptedException) {
      return new AdminException(503, "Levee is stopping");
    }
    LOG.error("an admin request failed", failure);
    return new AdminException(500, "internal error: " + failure);
  }

  public int status() {
    return status;
  }
}
