package levee.protocol.sql;

import levee.protocol.schema.Value;

/** A WHERE clause, or a part of one. */
public sealed interface Condition {
  /**
   * In a {@link Scan}, the value has the column's type. In a parsed statement dates are still text,
   * and NULL stands for an operand of no column's type, such as a function call.
   */
  record Comparison(String column, Operator operator, Value value) implements Condition {}

  record NullTest(String column, boolean isNull) implements Condition {}

  record And(Condition left, Condition right) implements Condition {}

  record Or(Condition left, Condition right) implements Condition {}

  /**
   * A comparison with a column or arithmetic, and for Riak TS 3.0 with anything else but a literal.
   * It is never part of a scan: Riak rejects it or works out its value.
   */
  record Computed(String column, Operator operator, Expr operand) implements Condition {}

  /** A comparison with a bare column on neither side. It parses, but is never part of a scan. */
  record Columnless(Expr left, Operator operator, Expr right) implements Condition {}

  enum Operator {
    NOT_EQUAL("!="),
    LESS("<"),
    LESS_OR_EQUAL("<="),
    EQUAL("="),
    GREATER(">"),
    GREATER_OR_EQUAL(">=");

    private final String symbol;

    Operator(String symbol) {
      this.symbol = symbol;
    }

    public String symbol() {
      return symbol;
    }

    /** Whether it holds for a cell that compares so with the value: below, at or above 0. */
    public boolean holds(int comparison) {
      return switch (this) {
        case NOT_EQUAL -> comparison != 0;
        case LESS -> comparison < 0;
        case LESS_OR_EQUAL -> comparison <= 0;
        case EQUAL -> comparison == 0;
        case GREATER -> comparison > 0;
        case GREATER_OR_EQUAL -> comparison >= 0;
      };
    }

    /** The operator that means the same once the operands have changed places. */
    Operator mirrored() {
      return switch (this) {
        case LESS -> GREATER;
        case LESS_OR_EQUAL -> GREATER_OR_EQUAL;
        case GREATER -> LESS;
        case GREATER_OR_EQUAL -> LESS_OR_EQUAL;
        case EQUAL, NOT_EQUAL -> this;
      };
    }

    boolean isBound() {
      return this != EQUAL && this != NOT_EQUAL;
    }
  }
}
