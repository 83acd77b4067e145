package levee.proxy.size;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.protobuf.ByteString;
import java.util.List;
import java.util.OptionalLong;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.Value;
import levee.protocol.sql.Condition;
import levee.protocol.sql.Expr;
import levee.protocol.sql.Scan;
import levee.protocol.sql.SqlWriter;
import levee.protocol.sql.Statement;

/** The ways to have a node read a scan's rows and reject them all, the fastest first. */
enum ProbeKind {
  /** A key column is NULL. Riak TS 3.0 rejects that without scanning. */
  NULL_KEY,
  /**
   * A key column differs from the series' value. On 3.0 a contradiction takes four times as long.
   */
  OTHER_KEY,
  CONTRADICTION;

  static List<ProbeKind> of(RiakVersion version) {
    return List.of(version == RiakVersion.TS_1_5 ? NULL_KEY : OTHER_KEY, CONTRADICTION);
  }

  ByteString sql(Scan scan) {
    if (this == NULL_KEY) {
      return SqlWriter.probe(scan, SqlWriter.ProbeFilter.NULL_KEY);
    }
    for (int i = 0; this == OTHER_KEY && i < scan.series().size(); i++) {
      Value value = scan.series().get(i);
      if (equalsItself(value)) {
        String column = scan.schema().seriesColumns().get(i).name();
        return count(scan, new Condition.Comparison(column, Condition.Operator.NOT_EQUAL, value));
      }
    }
    return SqlWriter.probe(scan, SqlWriter.ProbeFilter.CONTRADICTION);
  }

  /** In 3.0's filters, text with a zero byte differs from itself, so every row would pass. */
  private static boolean equalsItself(Value value) {
    if (value instanceof Value.Bytes bytes) {
      return bytes.value().toString(ISO_8859_1).indexOf(0) < 0;
    }
    return !(value instanceof Value.BigInt);
  }

  /** Written for 1.5.2, since for 3.0 the filter would be put inside an OR, which is slow. */
  private static ByteString count(Scan scan, Condition filter) {
    var select =
        new Statement.Select(
            RiakVersion.TS_1_5,
            scan.schema().name(),
            List.of(Expr.COUNT_ALL),
            null,
            List.of(),
            List.of(),
            OptionalLong.empty(),
            0);
    return SqlWriter.count(
        new Scan(
            scan.schema(),
            scan.series(),
            scan.range(),
            null,
            List.of(filter),
            scan.shape(),
            select),
        scan.range());
  }
}
