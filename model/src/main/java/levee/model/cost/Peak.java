package levee.model.cost;

/**
 * One query, measured alone on a node.
 *
 * @param bytes the highest resident memory during the query, less that just before it
 */
public record Peak(Workload workload, long bytes, long elapsedNanos) {
  public Peak {
    if (bytes < 0 || elapsedNanos < 0) {
      throw new IllegalArgumentException("a measured peak cannot be negative");
    }
  }
}
