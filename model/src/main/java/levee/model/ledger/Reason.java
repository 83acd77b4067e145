package levee.model.ledger;

/** Why a claim is not granted. */
public enum Reason {
  /** Too large for any node's headroom at rest. */
  NEVER_FITS(false),
  /** Its LIMIT or ORDER BY would block the node's other queries for too long. */
  STALLS_NODE(false),
  /** Headroom is unknown, and the policy for that does not let this query through. */
  HEADROOM_UNKNOWN(false),
  /** Its bound is more than waiting would make room for. A tighter one may be found. */
  LOOSE_BOUND(false),
  /** It is small, and needs a quiet node or the room of a large query that is running. */
  NOT_QUIET(true),
  /** It fits a node at rest, but that memory is in use. */
  MEMORY_BUSY(true),
  /** The query workers that it may use are taken. */
  WORKERS_BUSY(true),
  /** Another LIMIT or ORDER BY holds the node's query buffer. */
  BUFFER_BUSY(true),
  /** It would fit, but it is another query's turn. */
  QUEUED_BEHIND(true),
  /** There is no place left to wait in. */
  QUEUE_FULL(true),
  /** No node is available. */
  NO_NODE(true);

  private final boolean temporary;

  Reason(boolean temporary) {
    this.temporary = temporary;
  }

  /** Whether this is "not now", which waits until its deadline, and not an immediate refusal. */
  public boolean temporary() {
    return temporary;
  }
}
