package levee.proxy.cluster;

import levee.protocol.wire.MessageCode;
import levee.protocol.wire.Request;

/** Whether a request goes over its client's own connection, or one of a {@link StatementPool}. */
public enum ConnectionChoice {
  /** It may set or use the state of its connection, or Levee does not know what it does. */
  OWN,
  /** Any will do. A pooled one spares the client a new login if it has none idle. */
  PREFER_OWN,
  /** A statement, which leaves memory behind on whichever connection carries it. */
  PREFER_POOLED;

  /** For a request that is no statement. */
  public static ConnectionChoice of(Request request) {
    boolean stateless =
        request instanceof Request.Put
            || request instanceof Request.Delete
            || request.code() == MessageCode.TS_GET
            || request.code() == MessageCode.PING;
    return stateless ? PREFER_OWN : OWN;
  }
}
