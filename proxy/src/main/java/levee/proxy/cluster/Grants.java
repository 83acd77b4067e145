package levee.proxy.cluster;

import levee.protocol.schema.RiakVersion;

/** What each version calls its permissions, and the command that gives them. */
public final class Grants {
  private Grants() {}

  public static String select(RiakVersion version) {
    return version == RiakVersion.TS_1_5 ? "riak_ts.query_select" : "riak_ts.select";
  }

  /** To be followed by a subcommand, such as {@code grant}. */
  public static String command(RiakVersion version) {
    return version == RiakVersion.TS_1_5 ? "riak-admin security" : "riak admin security";
  }
}
