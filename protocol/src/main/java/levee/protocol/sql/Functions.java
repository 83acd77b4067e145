package levee.protocol.sql;

import static levee.protocol.sql.SqlException.INVALID_QUERY;

import java.util.List;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.Value;
import org.jspecify.annotations.Nullable;

/** Converts between a function call as it is written and the {@link Expr} that stands for it. */
final class Functions {
  private static final List<Expr.Function> AGGREGATES = List.of(Expr.Function.values());
  private static final List<Expr.Statistic> STATISTICS = List.of(Expr.Statistic.values());

  private Functions() {}

  static boolean exists(RiakVersion version, String function) {
    if (named(AGGREGATES, function) != null) {
      return true;
    }
    return version != RiakVersion.TS_1_5
        && (function.equals(Expr.Call.TIME)
            || function.equals(Expr.Call.NOW)
            || named(STATISTICS, function) != null);
  }

  static boolean hasItsArity(Expr.Call call) {
    return call.arguments().size() == arity(call.function());
  }

  private static int arity(String function) {
    return switch (function) {
      case Expr.Call.NOW -> 0;
      case Expr.Call.TIME, "PERCENTILE_DISC", "PERCENTILE_CONT" -> 2;
      default -> 1;
    };
  }

  /** The most specific expression from which {@link #asCall} gives the same call back. */
  static Expr call(String function, List<Expr> arguments) {
    if (arguments.size() != arity(function)) {
      return new Expr.Call(function, List.copyOf(arguments));
    }
    Expr.Function aggregate = named(AGGREGATES, function);
    if (aggregate != null) {
      return new Expr.Aggregate(aggregate, arguments.get(0));
    }
    if (arguments.isEmpty()) {
      return new Expr.Now();
    }
    if (arguments.get(0) instanceof Expr.ColumnRef column) {
      Expr.Statistic statistic = named(STATISTICS, function);
      Value last =
          arguments.get(arguments.size() - 1) instanceof Expr.Literal literal
              ? literal.value()
              : Value.NULL;
      if (statistic == null && last instanceof Value.Int width && width.value() > 0) {
        return new Expr.TimeBucket(column.name(), width.value());
      }
      if (statistic != null && arguments.size() == 1) {
        return new Expr.OrderStatistic(statistic, column.name(), 0);
      }
      if (statistic != null && last instanceof Value.Real real && isFraction(real.value())) {
        return new Expr.OrderStatistic(statistic, column.name(), real.value());
      }
    }
    return new Expr.Call(function, List.copyOf(arguments));
  }

  /** The function and arguments of any kind of call, or null for another expression. */
  static Expr.@Nullable Call asCall(Expr expr) {
    if (expr instanceof Expr.Aggregate aggregate) {
      return new Expr.Call(aggregate.function().name(), List.of(aggregate.argument()));
    }
    if (expr instanceof Expr.TimeBucket bucket) {
      Expr width = new Expr.Literal(new Value.Int(bucket.widthMs()));
      return new Expr.Call(Expr.Call.TIME, List.of(new Expr.ColumnRef(bucket.column()), width));
    }
    if (expr instanceof Expr.OrderStatistic statistic) {
      String function = statistic.statistic().name();
      List<Expr> arguments =
          List.of(
              new Expr.ColumnRef(statistic.column()),
              new Expr.Literal(new Value.Real(statistic.fraction())));
      return new Expr.Call(function, arguments.subList(0, arity(function)));
    }
    if (expr instanceof Expr.Now) {
      return new Expr.Call(Expr.Call.NOW, List.of());
    }
    return expr instanceof Expr.Call call ? call : null;
  }

  /** As {@link #asCall}, but only for MEDIAN, MODE and the percentiles. */
  static Expr.@Nullable Call asStatistic(Expr expr) {
    Expr.Call call = asCall(expr);
    return call != null && named(STATISTICS, call.function()) != null ? call : null;
  }

  /** Riak subtracts a remainder, which is the same for a negative width. */
  static Expr.TimeBucket timeBucket(String column, Value width) {
    return new Expr.TimeBucket(column, Integers.clamp(Integers.wide(width).abs()));
  }

  /** A well-typed entry of a select list, with a computed width or fraction worked out. */
  static Expr withConstantsFolded(Expr entry) throws SqlException {
    if (!(entry instanceof Expr.Call call)) {
      return entry;
    }
    if (asStatistic(call) != null) {
      return orderStatistic(call);
    }
    Value width = Constants.valueOf(call.arguments().get(1));
    return width != null && call.arguments().get(0) instanceof Expr.ColumnRef column
        ? timeBucket(column.name(), width)
        : call;
  }

  /** What a well-typed call of MEDIAN, MODE or a percentile asks for. */
  static Expr.OrderStatistic orderStatistic(Expr entry) throws SqlException {
    if (!(entry instanceof Expr.Call call)) {
      return (Expr.OrderStatistic) entry;
    }
    if (!(call.arguments().get(0) instanceof Expr.ColumnRef column)) {
      throw SqlException.rejected(
          INVALID_QUERY, "The first argument of MEDIAN, MODE or a percentile must be a column.");
    }
    if (!(Constants.fractionOf(call.arguments().get(1)) instanceof Value.Real fraction)
        || !isFraction(fraction.value())) {
      throw SqlException.rejected(
          INVALID_QUERY, "Invalid argument 2 in call to function " + call.function() + ".");
    }
    return new Expr.OrderStatistic(
        Expr.Statistic.valueOf(call.function()), column.name(), fraction.value());
  }

  private static boolean isFraction(double value) {
    return value >= 0 && value <= 1;
  }

  private static <E extends Enum<E>> @Nullable E named(List<E> functions, String name) {
    for (int i = 0; i < functions.size(); i++) {
      if (functions.get(i).name().equals(name)) {
        return functions.get(i);
      }
    }
    return null;
  }
}
