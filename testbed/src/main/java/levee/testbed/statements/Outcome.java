package levee.testbed.statements;

/** How Levee's verdict on a statement compares with the node's. */
enum Outcome {
  SAME_ANSWER(false, "run by Riak, and read the same by Levee"),
  SAME_ERROR(false, "rejected by both, with the same code"),
  LEFT_TO_RIAK(false, "rejected by Riak alone, harmlessly"),
  CRASH_KEPT_OUT(false, "refused by Levee, and dropped the connection when sent"),
  ERROR_KEPT_OUT(false, "refused by Levee as a possible crash, and merely rejected when sent"),
  NEEDS_A_ROW(false, "refused by Levee as a crash once a row matches, though none did"),
  NOT_SENT(false, "refused by Levee as a danger to the node, and not sent"),
  COMPUTED_BY_LEVEE(false, "a crash with these rows, so answered from slices, and not sent"),
  LOST_BY_RIAK(false, "run by Riak, which lost or repeated rows where a quantum starts"),
  WRONGLY_REFUSED(true, "run by Riak, but refused by Levee"),
  MISREAD(true, "read with another series, range, columns or rows"),
  WRONG_CODE(true, "rejected by both, with different codes"),
  LET_THROUGH(true, "harmful, but let through by Levee");

  final boolean fault;
  final String description;

  Outcome(boolean fault, String description) {
    this.fault = fault;
    this.description = description;
  }

  /** An outcome, and what a person needs to look into it. */
  record Finding(Outcome outcome, String detail) {}

  Finding because(String detail) {
    return new Finding(this, detail);
  }
}
