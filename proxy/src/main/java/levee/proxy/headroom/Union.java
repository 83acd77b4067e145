package levee.proxy.headroom;

import java.util.StringJoiner;

/**
 * Several PromQL expressions in one query, each marked by a label. Behind a balancer two requests
 * may reach two replicas, which scrape at different moments; one request cannot.
 */
final class Union {
  static final String LABEL = "levee_part";

  private final StringJoiner parts = new StringJoiner(" or ");

  Union add(String name, String promql) {
    // The line break ends a comment that the operator's expression may finish with.
    parts.add("label_replace(%s\n, \"%s\", \"%s\", \"\", \"\")".formatted(promql, LABEL, name));
    return this;
  }

  String promql() {
    return parts.toString();
  }
}
