package levee.model.ledger;

/** What to admit on a node whose headroom is unknown. Limits on workers and stalls always hold. */
public sealed interface UnknownHeadroom {
  record SmallOnly() implements UnknownHeadroom {}

  record RefuseAll() implements UnknownHeadroom {}

  record AdmitAll() implements UnknownHeadroom {}

  /** Go on as if the node had this fixed budget. */
  record Assume(long bytes) implements UnknownHeadroom {}
}
