package levee.proxy.cluster;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A request got no whole reply. Its kind says what may have become of the request. */
public final class NodeException extends IOException {
  /** How far the request got. */
  public enum Kind {
    /** No byte of it left Levee. */
    UNSENT,
    /** The connection was reset or closed, or carried garbage. The request may have run. */
    BROKEN,
    /** The node fell silent. The request may have run, or may yet. */
    TIMED_OUT,
    /** Levee closed the connection, as it does when nobody reads the rest of a reply. */
    CLOSED
  }

  private final Kind kind;
  private final boolean insideFrame;

  NodeException(Kind kind, String message, boolean insideFrame, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
    this.insideFrame = insideFrame;
  }

  static NodeException unsent(String message, @Nullable Throwable cause) {
    return new NodeException(Kind.UNSENT, message, false, cause);
  }

  public Kind kind() {
    return kind;
  }

  /** Whether the bytes delivered so far stop in the middle of a frame. */
  public boolean insideFrame() {
    return insideFrame;
  }
}
