package levee.protocol.sql;

import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.Value;
import levee.protocol.sql.Condition.Operator;

/** Parses one WHERE clause. */
final class WhereParser {
  private final TokenCursor tokens;
  private final ExprParser values;
  private int negations;

  private WhereParser(TokenCursor tokens) {
    this.tokens = tokens;
    this.values = new ExprParser(tokens);
  }

  /** Parses what follows the keyword, and puts it in Riak's order. */
  static Condition parse(TokenCursor tokens) throws SqlException {
    WhereParser parser = new WhereParser(tokens);
    Condition written = parser.orFrom(parser.factor());
    if (parser.negations > 0) {
      // Riak's parser fails cleanly on one NOT. Two can merge, pass it and crash the next step.
      String message = "Riak TS does not support NOT before a condition";
      throw parser.negations == 1
          ? SqlException.rejected(SqlException.SYNTAX, message)
          : SqlException.crashing(SqlException.SYNTAX, message);
    }
    return WhereOrder.of(written);
  }

  private Condition orFrom(Condition first) throws SqlException {
    Condition any = andFrom(first);
    while (tokens.acceptTerm(Token.OR)) {
      any = new Condition.Or(any, andFrom(factor()));
    }
    return any;
  }

  private Condition andFrom(Condition first) throws SqlException {
    Condition all = first;
    while (tokens.acceptTerm(Token.AND)) {
      all = new Condition.And(all, factor());
    }
    return all;
  }

  /**
   * A parenthesis may open a condition or a number. Those that close before the comparison's
   * operator were a number's, and the rest are conditions'.
   */
  private Condition factor() throws SqlException {
    if (tokens.accept(Token.NOT)) {
      negations++;
    }
    int open = 0;
    while (tokens.acceptOpen()) {
      open++;
    }
    Condition condition;
    if (open > 0 && tokens.peek() == Token.NOT) {
      condition = factor();
    } else {
      boolean bare = tokens.peek() == Token.NAME;
      Expr left = operand();
      bare &= tokens.peek() == Token.IN;
      for (; open > 0 && tokens.peek() == Token.CLOSE && ExprParser.isNumeric(left); open--) {
        tokens.close();
        left = values.sumFrom(left);
      }
      condition =
          bare && left instanceof Expr.ColumnRef column ? in(column.name()) : predicate(left);
    }
    for (; open > 0; open--) {
      condition = orFrom(condition);
      tokens.close();
    }
    return condition;
  }

  private Expr operand() throws SqlException {
    return tokens.accept(Token.REGEX) ? ExprParser.NO_VALUE : values.value();
  }

  /** Riak makes ORs of the list. It takes more lists after commas, and ignores them. */
  private Condition in(String column) throws SqlException {
    tokens.expect(Token.IN);
    Condition any = null;
    for (Expr value : SqlParser.rows(tokens, true).get(0)) {
      Condition equal = comparison(column, Operator.EQUAL, value);
      any = any == null ? equal : new Condition.Or(equal, any);
    }
    if (any == null) {
      throw SqlException.rejected(SqlException.SYNTAX, "IN filters must have at least one value.");
    }
    return any;
  }

  private Condition predicate(Expr left) throws SqlException {
    if (tokens.accept(Token.IS)) {
      boolean isNull = !tokens.accept(Token.NOT);
      tokens.expect(Token.NULL);
      return new Condition.NullTest(column(left), isNull);
    }
    Operator operator = operator();
    Expr right = operand();
    if (left instanceof Expr.ColumnRef column) {
      return comparison(column.name(), operator, right);
    }
    return right instanceof Expr.ColumnRef || tokens.version() == RiakVersion.TS_1_5
        ? comparison(column(right), operator.mirrored(), left)
        : new Condition.Columnless(left, operator, right);
  }

  private String column(Expr expr) throws SqlException {
    if (expr instanceof Expr.ColumnRef column) {
      return column.name();
    }
    throw tokens.crash(
        SqlException.SYNTAX, "each condition needs a bare column on one of its sides");
  }

  private Condition comparison(String column, Operator operator, Expr operand) {
    if (tokens.version() == RiakVersion.TS_1_5
        ? operand instanceof Expr.ColumnRef || operand instanceof Expr.Arithmetic
        : !(operand instanceof Expr.Literal)) {
      return new Condition.Computed(column, operator, operand);
    }
    Value value = operand instanceof Expr.Literal literal ? literal.value() : Value.NULL;
    return new Condition.Comparison(column, operator, value);
  }

  private Operator operator() throws SqlException {
    return switch (tokens.take()) {
      case EQUAL -> Operator.EQUAL;
      case NOT_EQUAL -> Operator.NOT_EQUAL;
      case LESS -> Operator.LESS;
      case LESS_OR_EQUAL -> Operator.LESS_OR_EQUAL;
      case GREATER -> Operator.GREATER;
      case GREATER_OR_EQUAL -> Operator.GREATER_OR_EQUAL;
      default -> throw tokens.expected("=, !=, <, <=, >, >= or IS");
    };
  }
}
