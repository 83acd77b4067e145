package levee.proxy.plan;

import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import levee.protocol.sql.SqlLimits;
import levee.protocol.sql.StatementForm;
import org.jspecify.annotations.Nullable;

/**
 * How queries are judged: the top-level keys, {@code rules}, and the limits on SQL.
 *
 * @param quarantine how long a heavy query is refused after a node was lost under it
 * @param base the policy where no rule applies
 * @param formId of the statement that is being judged, if one is
 */
public record QuerySettings(
    Mode mode,
    Duration quarantine,
    long maxQuanta,
    SqlLimits sqlLimits,
    Policy base,
    List<Rule> rules,
    @Nullable String formId) {
  public enum Mode {
    ENFORCE,
    OBSERVE
  }

  public QuerySettings forForm(StatementForm form) {
    return new QuerySettings(mode, quarantine, maxQuanta, sqlLimits, base, rules, form.id());
  }

  /** Whether requests are relayed as they are where no rule sets another mode. */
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
  public Policy policy(@Nullable String table, InetAddress client) {
    Policy policy = base;
    for (int i = 0; i < rules.size(); i++) {
      if (rules.get(i).matches(table, client, formId)) {
        policy = rules.get(i).over(policy);
      }
    }
    return policy;
  }

  /** Rules apply as for {@link #policy}. */
  public Access access(@Nullable String table, InetAddress client) {
    Access access = new Access(observing(), false, null);
    for (int i = 0; i < rules.size(); i++) {
      if (rules.get(i).matches(table, client, formId)) {
        access = rules.get(i).over(access);
      }
    }
    return access;
  }
}
