package levee.model.ledger;

/** Who goes first among waiting queries, lowest first. */
public enum Priority {
  /** Levee's own surveys: they run only while no client's query waits. */
  BACKGROUND,
  LOW,
  NORMAL,
  HIGH
}
