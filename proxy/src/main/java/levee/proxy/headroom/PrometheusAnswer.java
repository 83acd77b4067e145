package levee.proxy.headroom;

import java.util.List;

/**
 * The result of a query.
 *
 * @param warnings empty if there are none. Thanos adds one for any store that is down, whether or
 *     not that store has anything to do with the query
 */
record PrometheusAnswer(List<PrometheusSeries> series, String warnings) {
  /** The series that one of the expressions in a {@link Union} gave. */
  List<PrometheusSeries> part(String name) {
    return series.stream()
        .filter(each -> name.equals(each.labels().get(Union.LABEL)))
        .map(each -> each.without(Union.LABEL))
        .toList();
  }
}
