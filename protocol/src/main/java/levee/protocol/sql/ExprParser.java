package levee.protocol.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import levee.protocol.schema.Quantum;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.Value;

/** Parses values and arithmetic, in a select list and on either side of a comparison. */
final class ExprParser {
  /** What Riak's grammar takes for a value though it is none: BLOB, VARCHAR and patterns. */
  static final Expr NO_VALUE = new Expr.Literal(Value.NULL);

  private final TokenCursor tokens;

  ExprParser(TokenCursor tokens) {
    this.tokens = tokens;
  }

  /** Whether it may stand in parentheses or in arithmetic, as strings and booleans may not. */
  static boolean isNumeric(Expr expr) {
    return !(expr instanceof Expr.Literal literal)
        || literal.value() instanceof Value.Int
        || literal.value() instanceof Value.BigInt
        || literal.value() instanceof Value.Real;
  }

  /** A value, with a column named {@code "*"} taken for all columns, as Riak takes it. */
  Expr valueOrAll() throws SqlException {
    Expr expr = value();
    return expr instanceof Expr.ColumnRef column && column.name().equals("*") ? Expr.ALL : expr;
  }

  Expr value() throws SqlException {
    return switch (tokens.peek()) {
      case STRING, TRUE, FALSE -> new Expr.Literal(tokens.literal());
      case BLOB, VARCHAR -> {
        tokens.take();
        yield NO_VALUE;
      }
      default -> sumFrom(factor());
    };
  }

  /** The rest of an arithmetic expression whose first factor has been read. */
  Expr sumFrom(Expr first) throws SqlException {
    Expr sum = productFrom(first);
    while (true) {
      if (tokens.acceptTerm(Token.PLUS)) {
        sum = arithmetic('+', sum, productFrom(factor()));
      } else if (tokens.acceptTerm(Token.MINUS)) {
        sum = arithmetic('-', sum, productFrom(factor()));
      } else {
        return sum;
      }
    }
  }

  private Expr productFrom(Expr first) throws SqlException {
    Expr product = first;
    while (true) {
      if (tokens.acceptTerm(Token.STAR)) {
        product = arithmetic('*', product, factor());
      } else if (tokens.acceptTerm(Token.SLASH)) {
        product = arithmetic('/', product, factor());
      } else {
        return product;
      }
    }
  }

  /** Riak moves a column to the left of any operator, which is right only for comparisons. */
  private static Expr arithmetic(char operator, Expr left, Expr right) {
    return right instanceof Expr.ColumnRef && !(left instanceof Expr.ColumnRef)
        ? new Expr.Arithmetic(operator, right, left)
        : new Expr.Arithmetic(operator, left, right);
  }

  private Expr factor() throws SqlException {
    if (tokens.accept(Token.MINUS)) {
      return new Expr.Negate(primary());
    }
    tokens.accept(Token.PLUS);
    return primary();
  }

  private Expr primary() throws SqlException {
    if (tokens.acceptOpen()) {
      Expr inner = sumFrom(factor());
      tokens.close();
      return inner;
    }
    return switch (tokens.peek()) {
      case INTEGER -> new Expr.Literal(withUnit(tokens.integer()));
      case FLOAT -> new Expr.Literal(tokens.literal());
      case NAME -> {
        String name = tokens.name();
        yield tokens.acceptOpen() ? call(name.toUpperCase(Locale.ROOT)) : new Expr.ColumnRef(name);
      }
      default -> throw tokens.expected("a column or a value");
    };
  }

  private Value withUnit(Value integer) throws SqlException {
    if (tokens.peek() != Token.NAME) {
      return integer;
    }
    String unit = tokens.name();
    if (tokens.version() != RiakVersion.TS_1_5 && unit.equalsIgnoreCase("ms")) {
      return integer;
    }
    long unitMs = unit.length() == 1 ? Quantum.unitMs(Character.toLowerCase(unit.charAt(0))) : 0;
    if (unitMs == 0) {
      throw tokens.error("only s, m, h and d are allowed as a measure of time");
    }
    return Integers.times(integer, unitMs);
  }

  /** What follows a function's name and its opening parenthesis. */
  private Expr call(String function) throws SqlException {
    if (!Functions.exists(tokens.version(), function)) {
      throw tokens.error("the function is not supported");
    }
    if (tokens.accept(Token.STAR)) {
      if (!function.equals(Expr.Function.COUNT.name())) {
        throw tokens.error("only COUNT takes * as its argument");
      }
      tokens.close();
      return Expr.COUNT_ALL;
    }
    List<Expr> arguments = new ArrayList<>(2);
    if (tokens.peek() != Token.CLOSE) {
      arguments.add(valueOrAll());
    }
    if (tokens.version() == RiakVersion.TS_1_5
        && (arguments.isEmpty() || tokens.peek() == Token.COMMA)) {
      // Riak checks this for a call that stands alone, and crashes on any other.
      throw tokens.crash(SqlException.INVALID_QUERY, "a function takes one argument");
    }
    while (tokens.acceptArgument()) {
      arguments.add(valueOrAll());
    }
    tokens.close();
    return Functions.call(function, arguments);
  }
}
