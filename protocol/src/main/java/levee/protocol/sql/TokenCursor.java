package levee.protocol.sql;

import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.Value;
import org.jspecify.annotations.Nullable;

/** The parsers' place in one statement, and what is left of its limits. */
final class TokenCursor {
  private final RiakVersion version;
  private final Lexer lexer;
  private final SqlLimits limits;
  private final FormWriter form;
  // Lexed only when asked for, so that an error is met after everything that precedes it.
  private @Nullable Token next;
  private int nesting;
  private int terms;
  private int operators;

  TokenCursor(RiakVersion version, Lexer lexer, SqlLimits limits, FormWriter form) {
    this.version = version;
    this.form = form;
    this.lexer = lexer;
    this.limits = limits;
  }

  RiakVersion version() {
    return version;
  }

  Token peek() throws SqlException {
    if (next == null) {
      next = lexer.next();
    }
    return next;
  }

  Token take() throws SqlException {
    Token token = peek();
    form.add(token, lexer);
    next = null;
    return token;
  }

  boolean accept(Token token) throws SqlException {
    if (peek() != token) {
      return false;
    }
    take();
    return true;
  }

  void expect(Token keyword) throws SqlException {
    expect(keyword, keyword.name());
  }

  void expect(Token token, String description) throws SqlException {
    if (!accept(token)) {
      throw expected(description);
    }
  }

  String name() throws SqlException {
    expect(Token.NAME, "a name");
    return lexer.name();
  }

  Value integer() throws SqlException {
    expect(Token.INTEGER, "an integer");
    return lexer.value();
  }

  /** Takes a string, a number, TRUE or FALSE. */
  Value literal() throws SqlException {
    return switch (take()) {
      case STRING, INTEGER, FLOAT -> lexer.value();
      case TRUE -> new Value.Bool(true);
      case FALSE -> new Value.Bool(false);
      default -> throw expected("a value");
    };
  }

  boolean acceptOpen() throws SqlException {
    if (!accept(Token.OPEN)) {
      return false;
    }
    if (++nesting > limits.maxNesting()) {
      throw SqlException.dangerous(
          SqlException.SYNTAX, "parentheses are nested more than " + limits.maxNesting() + " deep");
    }
    return true;
  }

  void open() throws SqlException {
    if (!acceptOpen()) {
      throw expected("an opening parenthesis");
    }
  }

  void close() throws SqlException {
    expect(Token.CLOSE, "a closing parenthesis");
    nesting--;
  }

  /** Takes an operator or separator, and counts the term that it adds to the statement. */
  boolean acceptTerm(Token token) throws SqlException {
    if (!accept(token)) {
      return false;
    }
    countTerm();
    boolean separates = token == Token.COMMA || token == Token.AND || token == Token.OR;
    operators = separates ? 0 : operators + 1;
    if (operators > limits.maxNesting()) {
      throw SqlException.dangerous(
          SqlException.SYNTAX, "an expression has more than " + limits.maxNesting() + " operators");
    }
    return true;
  }

  /** Takes the comma before a further argument, which is still part of the same expression. */
  boolean acceptArgument() throws SqlException {
    if (!accept(Token.COMMA)) {
      return false;
    }
    countTerm();
    return true;
  }

  private void countTerm() throws SqlException {
    if (++terms > limits.maxTerms()) {
      throw SqlException.dangerous(
          SqlException.SYNTAX, "the statement has more than " + limits.maxTerms() + " terms");
    }
  }

  void end() throws SqlException {
    accept(Token.SEMICOLON);
    expect(Token.END, "the end of the statement");
  }

  SqlException expected(String description) {
    return error(
        next == Token.REGEX
            ? "Riak reads a word between slashes as a pattern, so put spaces around it"
            : "expected " + description);
  }

  /**
   * For a fault that Riak meets only after it has ordered the WHERE clause. Levee stops here, so it
   * cannot rule out that a null test makes Riak spin first.
   */
  SqlException crash(int riakCode, String message) {
    return lexer.mentionsNull()
        ? SqlException.dangerous(riakCode, message)
        : SqlException.crashing(riakCode, message);
  }

  SqlException error(String problem) {
    return lexer.error(problem);
  }
}
