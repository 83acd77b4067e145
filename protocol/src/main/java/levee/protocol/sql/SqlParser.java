package levee.protocol.sql;

import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.Value;

/** Reads a statement's bytes as Riak's lexer and parser do. Needs no schema. */
public final class SqlParser {
  /**
   * Parsed rows can take forty times the size of their text, so a longer INSERT's are left to
   * {@link LongInserts}.
   */
  private static final int MAX_INSERT_BYTES = 128 * 1024;

  private SqlParser() {}

  /** Parses within {@link SqlLimits#DEFAULT}. */
  public static Statement parse(RiakVersion version, ByteString sql) throws SqlException {
    return parse(version, sql, SqlLimits.DEFAULT);
  }

  /**
   * Parses one statement.
   *
   * @throws SqlException for a SELECT that does not parse, and for any statement that is {@link
   *     SqlException#harmful}. What else does not parse is returned as {@link Statement.Other}
   */
  public static Statement parse(RiakVersion version, ByteString sql, SqlLimits limits)
      throws SqlException {
    return parse(version, sql, limits, new FormWriter());
  }

  /**
   * As {@link #parse(RiakVersion, ByteString, SqlLimits)}, and writes the form of all that it
   * reads.
   */
  public static Statement parse(
      RiakVersion version, ByteString sql, SqlLimits limits, FormWriter form) throws SqlException {
    if (version != RiakVersion.TS_1_5 && !sql.isValidUtf8()) {
      throw SqlException.dangerous(
          SqlException.SYNTAX,
          "Riak's lexer would spin on a statement that is not UTF-8: write other bytes in hex");
    }
    boolean tooLong = sql.size() > limits.maxBytes();
    byte[] text = (tooLong ? sql.substring(0, limits.maxBytes()) : sql).toByteArray();
    Lexer lexer = new Lexer(version, text);
    TokenCursor tokens = new TokenCursor(version, lexer, limits, form);
    Token first = Token.END;
    try {
      first = tokens.peek();
      if (first == Token.INSERT && (tooLong || sql.size() > MAX_INSERT_BYTES)) {
        return unreadInsert(tokens);
      }
      if (tooLong) {
        throw tooLong(limits);
      }
      if (version != RiakVersion.TS_1_5 && !Nfc.isAscii(text)) {
        byte[] normalized = Nfc.normalize(text);
        if (normalized == null && first == Token.INSERT) {
          return unreadInsert(tokens);
        }
        if (normalized == null) {
          throw tooManyMarks();
        }
        lexer = new Lexer(version, normalized);
        tokens = new TokenCursor(version, lexer, limits, form);
      }
      return statement(tokens);
    } catch (SqlException e) {
      if (e.harmful()) {
        throw e;
      }
      if (tooLong && first != Token.INSERT) {
        throw tooLong(limits); // The fault may lie only in where the text was cut.
      }
      lexer.refuseOddHexAhead();
      if (first == Token.SELECT) {
        throw e;
      }
      return new Statement.Other(e.riakCode(), String.valueOf(e.getMessage()));
    }
  }

  private static SqlException tooLong(SqlLimits limits) {
    return SqlException.dangerous(
        SqlException.SYNTAX, "the statement is longer than " + limits.maxBytes() + " bytes");
  }

  static SqlException tooManyMarks() {
    return SqlException.dangerous(
        SqlException.SYNTAX, "the statement has too many combining marks: write them in hex");
  }

  private static Statement unreadInsert(TokenCursor tokens) throws SqlException {
    tokens.expect(Token.INSERT);
    tokens.expect(Token.INTO);
    return new Statement.Insert(tokens.version(), table(tokens), List.of(), List.of());
  }

  private static Statement statement(TokenCursor tokens) throws SqlException {
    if (tokens.peek() == Token.SELECT) {
      return SelectParser.parse(tokens);
    }
    if (tokens.accept(Token.EXPLAIN)) {
      return new Statement.Explain(SelectParser.parse(tokens));
    }
    Statement statement =
        switch (tokens.take()) {
          case INSERT -> insert(tokens);
          case DELETE -> delete(tokens);
          case CREATE -> TableParser.parse(tokens);
          case ALTER -> TableParser.parseAlter(tokens);
          case DESCRIBE -> new Statement.Describe(table(tokens));
          case SHOW -> show(tokens);
          default ->
              throw tokens.expected(
                  "SELECT, INSERT, DELETE, CREATE, "
                      + (tokens.version() == RiakVersion.TS_1_5 ? "" : "ALTER, ")
                      + "DESCRIBE, SHOW or EXPLAIN");
        };
    tokens.end();
    return statement;
  }

  static String table(TokenCursor tokens) throws SqlException {
    String table = tokens.name();
    if (table.isEmpty()) {
      // Riak skips its check that the table exists, and then crashes for want of it.
      throw tokens.crash(SqlException.NO_SUCH_TABLE, "the table's name is empty");
    }
    return table;
  }

  private static Statement show(TokenCursor tokens) throws SqlException {
    if (tokens.accept(Token.TABLES)) {
      return new Statement.ShowTables();
    }
    tokens.expect(Token.CREATE, "TABLES or CREATE");
    tokens.expect(Token.TABLE);
    return new Statement.ShowCreateTable(table(tokens));
  }

  private static Statement delete(TokenCursor tokens) throws SqlException {
    tokens.expect(Token.FROM);
    String table = table(tokens);
    tokens.expect(Token.WHERE);
    return new Statement.Delete(tokens.version(), table, WhereParser.parse(tokens));
  }

  private static Statement insert(TokenCursor tokens) throws SqlException {
    tokens.expect(Token.INTO);
    String table = table(tokens);
    List<String> columns = columnsBeforeValues(tokens);
    return new Statement.Insert(tokens.version(), table, columns, rows(tokens, false));
  }

  /** Takes an INSERT's list of columns, if it has one, and the word VALUES. */
  static List<String> columnsBeforeValues(TokenCursor tokens) throws SqlException {
    List<String> columns = new ArrayList<>();
    if (tokens.acceptOpen()) {
      do {
        columns.add(tokens.name());
      } while (tokens.acceptTerm(Token.COMMA));
      tokens.close();
    }
    tokens.expect(Token.VALUES);
    return List.copyOf(columns);
  }

  /**
   * The lists of values after VALUES or IN.
   *
   * @param counted whether the values count as terms of the statement
   */
  static List<List<Expr>> rows(TokenCursor tokens, boolean counted) throws SqlException {
    List<List<Expr>> rows = new ArrayList<>();
    do {
      tokens.open();
      // Only the first row may be empty.
      rows.add(rows.isEmpty() && tokens.peek() == Token.CLOSE ? List.of() : row(tokens, counted));
      tokens.close();
    } while (acceptComma(tokens, counted));
    return Collections.unmodifiableList(rows);
  }

  static List<Expr> row(TokenCursor tokens, boolean counted) throws SqlException {
    List<Expr> cells = new ArrayList<>();
    do {
      if (tokens.peek() == Token.NAME) {
        cells.add(new Expr.ColumnRef(tokens.name()));
      } else {
        cells.add(new Expr.Literal(tokens.accept(Token.NULL) ? Value.NULL : tokens.literal()));
      }
    } while (acceptComma(tokens, counted));
    return Collections.unmodifiableList(cells);
  }

  private static boolean acceptComma(TokenCursor tokens, boolean counted) throws SqlException {
    return counted ? tokens.acceptTerm(Token.COMMA) : tokens.accept(Token.COMMA);
  }
}
