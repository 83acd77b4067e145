package levee.proxy.size;

import levee.model.cost.Price;
import levee.model.cost.Workload;
import levee.protocol.schema.RiakVersion;
import levee.protocol.sql.Expr;
import levee.protocol.sql.Scan;

/**
 * The time that the query buffer of Riak TS 3.0 spends going over its rows again. It grows faster
 * than any term of the cost model, and stalls every SELECT on the node.
 */
final class BufferRereads {
  /** The buffer sorts all that it holds each time a quantum arrives. */
  private static final double NANOS_PER_ROW_AND_QUANTUM = 350;

  /** MODE fetches each row by its position, counting from the first. */
  private static final double MODE_NANOS_PER_SQUARED_ROW = 12;

  private BufferRereads() {}

  static long nanos(Scan scan, Workload workload) {
    if (!workload.buffered() || scan.version() == RiakVersion.TS_1_5) {
      return 0;
    }
    double rows = (double) workload.rowsMatched();
    long modes = scan.select().columns().stream().filter(BufferRereads::isMode).count();
    double nanosPerRow =
        NANOS_PER_ROW_AND_QUANTUM * (double) workload.quanta()
            + MODE_NANOS_PER_SQUARED_ROW * rows * (double) modes;
    return Math.min(Price.MAX, (long) (rows * nanosPerRow));
  }

  private static boolean isMode(Expr column) {
    return column instanceof Expr.OrderStatistic order && order.statistic() == Expr.Statistic.MODE;
  }
}
