package levee.proxy.fleet;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that an instance has to tell Redis. It may be sent any number of times.
 *
 * @param member null to leave the fleet
 * @param reserve every query that it holds, by token
 * @param cursor from the last reply, or 0
 */
record LedgerSync(
    LedgerEntry.@Nullable Member member,
    Map<String, LedgerEntry.Query> reserve,
    Map<String, LedgerEntry.Query> settle,
    long cursor) {

  /** An entry with its time on Redis's clock: when its lease lapses, or when it was settled. */
  record Dated<T extends LedgerEntry>(String name, long micros, T entry) {}

  /**
   * What the other instances have in the ledger.
   *
   * @param remembered whether Redis still knew the instance that asked
   * @param settled since the cursor that was sent, oldest first
   */
  record Reply(
      long nowMicros,
      long cursor,
      boolean remembered,
      List<Dated<LedgerEntry.Member>> members,
      List<Dated<LedgerEntry.Query>> running,
      List<Dated<LedgerEntry.Query>> settled) {}
}
