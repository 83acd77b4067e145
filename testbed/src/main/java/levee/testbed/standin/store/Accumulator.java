package levee.testbed.standin.store;

import levee.protocol.schema.Value;
import levee.protocol.sql.Expr;

/** One aggregate function's running state. It adds in Riak's order, so doubles round alike. */
final class Accumulator {
  private final Expr.Function function;
  private long count;
  private Value kept = Value.NULL;
  private double mean;
  private double squares;

  Accumulator(Expr.Function function) {
    this.function = function;
  }

  void add(Value value) {
    if (value instanceof Value.Null) {
      return;
    }
    boolean first = ++count == 1;
    switch (function) {
      case COUNT -> {}
      case SUM, AVG, MEAN -> kept = first ? value : Values.compute('+', value, kept);
      case MIN -> kept = first || Values.compare(value, kept) < 0 ? value : kept;
      case MAX -> kept = first || Values.compare(value, kept) > 0 ? value : kept;
      case STDDEV, STDDEV_SAMP, STDDEV_POP -> {
        double deviation = Values.real(value) - mean;
        mean += deviation / count;
        squares += deviation * (Values.real(value) - mean);
      }
    }
  }

  Value result() {
    return switch (function) {
      case COUNT -> new Value.Int(count);
      case SUM, MIN, MAX -> kept;
      case AVG, MEAN -> count == 0 ? Value.NULL : new Value.Real(Values.real(kept) / count);
      case STDDEV, STDDEV_SAMP -> deviation(count - 1);
      case STDDEV_POP -> deviation(count);
    };
  }

  private Value deviation(long degreesOfFreedom) {
    return count < 2 ? Value.NULL : new Value.Real(Math.sqrt(squares / degreesOfFreedom));
  }
}
