package levee.protocol.sql;

import java.util.List;
import levee.protocol.schema.RiakVersion;

/** Filters that no row passes, though Riak reads every row to find that out. Fastest first. */
public enum ProbeFilter {
  /** A key column is NULL. Riak TS 3.0 rejects that without scanning. */
  NULL_KEY,
  /** A key column differs from the series' value. With no such column, it is a contradiction. */
  OTHER_KEY,
  /** On 3.0 it takes four times as long a row. */
  CONTRADICTION;

  /** Those that scan on a node of this version. */
  public static List<ProbeFilter> of(RiakVersion version) {
    return List.of(version == RiakVersion.TS_1_5 ? NULL_KEY : OTHER_KEY, CONTRADICTION);
  }
}
