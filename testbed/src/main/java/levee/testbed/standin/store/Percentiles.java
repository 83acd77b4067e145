package levee.testbed.standin.store;

import java.util.List;
import levee.protocol.result.Result;
import levee.protocol.schema.Value;
import levee.protocol.sql.Expr;
import levee.protocol.sql.Scan;

/** MEDIAN, MODE and the percentiles, as Riak TS 3.0 takes them from its query buffer. */
final class Percentiles {
  private Percentiles() {}

  /** The result has one column, named after the table's, however many cells its row has. */
  static Result of(Scan scan, List<List<Value>> rows) {
    List<Value> sorted =
        rows.stream()
            .map(row -> row.get(0))
            .filter(value -> !(value instanceof Value.Null))
            .sorted(Values::compare)
            .toList();
    if (sorted.isEmpty()) {
      throw Rejection.ofBufferCrash();
    }
    List<Expr.OrderStatistic> calls =
        scan.select().columns().stream().map(Expr.OrderStatistic.class::cast).toList();
    return new Result(
        scan.shape().columns().subList(0, 1),
        List.of(calls.stream().map(call -> compute(call, sorted)).toList()));
  }

  private static Value compute(Expr.OrderStatistic call, List<Value> sorted) {
    double place = call.fraction() * (sorted.size() - 1);
    return switch (call.statistic()) {
      case MEDIAN -> sorted.get((sorted.size() - 1) / 2);
      case PERCENTILE_DISC -> sorted.get((int) place);
      case PERCENTILE_CONT -> between(sorted, place);
      case MODE -> mode(sorted);
    };
  }

  /** On a row it is that row's value, even an integer. */
  private static Value between(List<Value> sorted, double place) {
    int low = (int) place;
    return low == place
        ? sorted.get(low)
        : new Value.Real(
            (low + 1 - place) * Values.real(sorted.get(low))
                + (place - low) * Values.real(sorted.get(low + 1)));
  }

  /** Riak never compares the last run of equal values with the longest before it. */
  private static Value mode(List<Value> sorted) {
    int bestStart = 0;
    int bestLength = 0;
    for (int start = 0, end = 1; end < sorted.size(); end++) {
      if (Values.compare(sorted.get(end), sorted.get(start)) != 0) {
        if (end - start > bestLength) {
          bestStart = start;
          bestLength = end - start;
        }
        start = end;
      }
    }
    return sorted.get(bestStart);
  }
}
