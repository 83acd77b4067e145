package levee.proxy.query;

import levee.model.cost.Price;
import levee.model.ledger.Claim;
import levee.model.ledger.Footprint;
import levee.protocol.schema.Quantum;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.Scan;
import levee.protocol.wire.Encoding;
import levee.proxy.plan.Policy;
import levee.proxy.plan.Prediction;

/**
 * What a scan is expected to cost, and the terms on which it is judged.
 *
 * @param upstream the encoding in which the node is to be asked
 * @param price in that encoding; the figure that is compared with headroom
 */
record Appraisal(Scan scan, Policy policy, Prediction prediction, Encoding upstream, Price price) {
  Claim claim(Object client, int preferredNode, long deadlineNanos) {
    return new Claim(
        price,
        client,
        policy.priority(),
        policy.threshold(),
        preferredNode,
        deadlineNanos,
        footprint());
  }

  private Footprint footprint() {
    Quantum quantum = scan.schema().quantum();
    TimeRange range = scan.range();
    long firstMs = quantum == null || range == null ? 0 : quantum.startMs(range.fromMs());
    int series = 31 * scan.schema().name().hashCode() + scan.series().hashCode();
    return new Footprint(31 * series + Long.hashCode(firstMs), scan.quanta());
  }
}
