package levee.proxy.cluster;

import java.util.Locale;

/** What Levee knows of a node. Only a healthy one is sent work. */
public enum NodeState {
  /** Its last ping was answered, and no connection has broken since. */
  HEALTHY,
  /** Not pinged yet, or a connection broke and the ping that will settle it is under way. */
  UNKNOWN,
  /** Its last ping failed, or it does not yet show which cluster it is in. */
  DOWN,
  /** It answers pings, but cannot run a query yet. */
  STARTING,
  /** It answers, but is not in the cluster of the others. */
  FOREIGN,
  /** The operator has taken it out of service. It may be up or down. */
  DRAINED;

  /** Whether Riak is not running in full, so that it will come back with cold caches. */
  public boolean isStopped() {
    return this == DOWN || this == STARTING;
  }

  /** Its name in metrics and JSON. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
