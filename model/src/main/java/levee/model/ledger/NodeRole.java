package levee.model.ledger;

/** What part a node takes in queries. */
public enum NodeRole {
  /** It is sent queries, and reads rows for those of other nodes. */
  SERVING,
  /** It is sent none, but its vnodes still read rows, so their share must fit its memory. */
  READING,
  /** It takes no part for now, and its memory holds no query back. */
  ABSENT,
  /** The same, and it is no longer counted as one of the cluster. */
  REMOVED
}
