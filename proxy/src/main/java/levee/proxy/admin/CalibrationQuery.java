package levee.proxy.admin;

import levee.model.cost.Price;
import levee.model.cost.Workload;
import levee.model.ledger.Claim;
import levee.model.ledger.Footprint;
import levee.protocol.sql.Scan;
import levee.protocol.sql.SqlWriter;
import levee.protocol.wire.Encoding;
import levee.proxy.dispatch.PricedQuery;

/** One query of a calibration, over rows that have been counted. */
record CalibrationQuery(Scan scan, Workload workload, Price price) {
  /**
   * Its rows have just been counted, which is its bound. The calibration learns from its peak, so
   * the peak watcher is given no workload.
   */
  PricedQuery priced() {
    Encoding encoding = workload.protobuf() ? Encoding.PROTOBUF : Encoding.TTB;
    return new PricedQuery(
        PricedQuery.frameOf(encoding, SqlWriter.select(scan, scan.range())),
        scan,
        price,
        price,
        Claim.Turn.BY_PRICE,
        Footprint.UNKNOWN,
        reply -> new PricedQuery.Usage(price, null));
  }
}
