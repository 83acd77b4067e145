package levee.proxy.plan;

import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import levee.protocol.sql.SqlLimits;

/**
 * How queries are judged: the top-level keys, {@code rules}, and the limits on SQL.
 *
 * @param quarantine how long a heavy query is refused after a node was lost under it
 * @param base the policy where no rule applies
 */
public record QuerySettings(
    Mode mode,
    Duration quarantine,
    long maxQuanta,
    SqlLimits sqlLimits,
    Policy base,
    List<Rule> rules) {
  public enum Mode {
    ENFORCE,
    OBSERVE
  }

  /** Whether everything is relayed as it is, and refusals are only recorded. */
  public boolean observing() {
    return mode == Mode.OBSERVE;
  }

  /** The threshold where no rule sets another. */
  public double threshold() {
    return base.threshold();
  }

  /** The longest wait where no rule sets another. */
  public Duration maxWait() {
    return base.maxWait();
  }

  /** Every rule that matches applies, and a later one overrides an earlier. */
  public Policy policy(String table, InetAddress client) {
    Policy policy = base;
    for (int i = 0; i < rules.size(); i++) {
      if (rules.get(i).matches(table, client)) {
        policy = rules.get(i).over(policy);
      }
    }
    return policy;
  }
}
