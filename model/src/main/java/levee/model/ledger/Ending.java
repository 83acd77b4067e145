package levee.model.ledger;

/** How a reserved query ended, which decides what the node may still be spending on it. */
public enum Ending {
  /** The node replied, with rows or an error. Its memory lingers. */
  REPLIED,
  /** Error 1013: the node works on, and may only just have begun, but will never reply. */
  ABANDONED,
  /** It never reached the node, and cost nothing. */
  UNSENT,
  /** The connection broke. That cancels nothing on a node that is still alive. */
  NODE_LOST
}
