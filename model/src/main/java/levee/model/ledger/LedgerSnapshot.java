package levee.model.ledger;

import java.util.List;
import java.util.OptionalLong;

/** The ledger and the queue at one moment, for metrics and the console. */
public record LedgerSnapshot(List<Node> nodes, int waitingSmall, int waitingLarge) {
  /**
   * One node. The optional figures are empty while its headroom is unknown.
   *
   * @param reservedBytes what running queries may take beyond what the latest sample holds
   * @param lingeringBytes what is charged for finished queries that the sample has not seen
   * @param runningSmall like {@code runningLarge}, includes queries held after a 1013
   */
  public record Node(
      boolean available,
      Headroom headroom,
      OptionalLong atRestBytes,
      OptionalLong availableBytes,
      long reservedBytes,
      long lingeringBytes,
      int runningSmall,
      int runningLarge) {}
}
