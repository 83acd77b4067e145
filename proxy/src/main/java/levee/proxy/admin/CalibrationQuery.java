package levee.proxy.admin;

import com.google.protobuf.ByteString;
import levee.model.cost.Price;
import levee.model.cost.Workload;
import levee.protocol.wire.Encoding;

/** One query of a calibration, over rows that have been counted. */
record CalibrationQuery(String table, ByteString sql, Workload workload, Price price) {
  Encoding encoding() {
    return workload.protobuf() ? Encoding.PROTOBUF : Encoding.TTB;
  }
}
