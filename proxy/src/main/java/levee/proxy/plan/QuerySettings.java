package levee.proxy.plan;

import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import levee.model.ledger.Priority;
import levee.protocol.sql.SqlLimits;
import levee.proxy.config.Section;

/** How queries are judged: the top-level keys, {@code rules}, and the limits on SQL. */
public final class QuerySettings {
  /** The highest {@code max_quanta_span} that Riak can be given. */
  private static final long MAX_QUANTA = 10_000;

  private enum Mode {
    ENFORCE,
    OBSERVE
  }

  private final Mode mode;
  private final Duration maxWait;
  private final Duration quarantine;
  private final long maxQuanta;
  private final SqlLimits sqlLimits;
  private final Policy base;
  private final List<Rule> rules;

  private QuerySettings(Section root) {
    mode = root.choice("mode", Mode.ENFORCE);
    maxWait = root.duration("max_wait", Duration.ofSeconds(2));
    quarantine = root.duration("quarantine", Duration.ofMinutes(1));
    base =
        new Policy(
            root.fraction("threshold", 0.9),
            Policy.NO_CAP,
            Priority.NORMAL,
            root.choice("oversized", Policy.Oversized.REFUSE),
            root.onOff("transcode", true));
    rules = root.sections("rules").stream().map(Rule::from).toList();
    Section limits = root.section("limits");
    maxQuanta = limits.count("quanta", MAX_QUANTA);
    long sqlBytes = limits.size("sql_size", SqlLimits.DEFAULT.maxBytes());
    limits.require("sql_size", sqlBytes > 0 && sqlBytes <= 1 << 30, "must be from 1 byte to 1GiB");
    sqlLimits =
        new SqlLimits(
            (int) sqlBytes,
            limits.integer("sql_nesting", SqlLimits.DEFAULT.maxNesting(), 1, 1000),
            limits.integer("sql_terms", SqlLimits.DEFAULT.maxTerms(), 1, 10_000));
  }

  public static QuerySettings from(Section root) {
    return new QuerySettings(root);
  }

  /** Whether everything is relayed as it is, and refusals are only recorded. */
  public boolean observing() {
    return mode == Mode.OBSERVE;
  }

  /** How long a request may spend being counted and queued. */
  public Duration maxWait() {
    return maxWait;
  }

  /** The threshold where no rule sets another. */
  public double threshold() {
    return base.threshold();
  }

  /** How long a heavy query is refused after a node was lost under it. */
  public Duration quarantine() {
    return quarantine;
  }

  public long maxQuanta() {
    return maxQuanta;
  }

  public SqlLimits sqlLimits() {
    return sqlLimits;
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
