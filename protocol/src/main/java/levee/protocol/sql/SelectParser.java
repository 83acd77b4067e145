package levee.protocol.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.RiakVersion;

/** Parses a SELECT, up to the end of the text. */
final class SelectParser {
  private SelectParser() {}

  static Statement.Select parse(TokenCursor tokens) throws SqlException {
    tokens.expect(Token.SELECT);
    List<Expr> columns = list(tokens);
    tokens.expect(Token.FROM);
    String table = SqlParser.table(tokens);
    Condition where = tokens.accept(Token.WHERE) ? WhereParser.parse(tokens) : null;
    List<Expr> groupBy = where != null && tokens.accept(Token.GROUP) ? groupBy(tokens) : List.of();
    List<SortKey> orderBy = tokens.accept(Token.ORDER) ? orderBy(tokens) : List.of();
    OptionalLong limit =
        tokens.accept(Token.LIMIT) ? OptionalLong.of(count(tokens)) : OptionalLong.empty();
    long offset = limit.isPresent() && tokens.accept(Token.OFFSET) ? count(tokens) : 0;
    tokens.end();
    if (!groupBy.isEmpty()) {
      for (Expr column : columns) {
        requireGrouped(column, groupBy);
      }
      if (!orderBy.isEmpty()) {
        throw SqlException.rejected(
            SqlException.SYNTAX,
            "ORDER BY/LIMIT/OFFSET clauses are not supported for GROUP BY queries.");
      }
    }
    return new Statement.Select(
        tokens.version(), table, columns, where, groupBy, orderBy, limit, offset);
  }

  private static List<Expr> list(TokenCursor tokens) throws SqlException {
    ExprParser values = new ExprParser(tokens);
    Expr first = entry(tokens, values);
    if (tokens.peek() != Token.COMMA) {
      return List.of(first);
    }
    List<Expr> list = new ArrayList<>();
    list.add(first);
    while (tokens.acceptTerm(Token.COMMA)) {
      list.add(entry(tokens, values));
    }
    return List.copyOf(list);
  }

  private static Expr entry(TokenCursor tokens, ExprParser values) throws SqlException {
    return tokens.accept(Token.STAR) ? Expr.ALL : values.valueOrAll();
  }

  private static List<Expr> groupBy(TokenCursor tokens) throws SqlException {
    tokens.expect(Token.BY);
    if (tokens.version() != RiakVersion.TS_1_5) {
      List<Expr> keys = new ArrayList<>();
      do {
        keys.add(groupKey(tokens));
      } while (tokens.acceptTerm(Token.COMMA));
      return List.copyOf(keys);
    }
    List<Expr> groups = list(tokens);
    for (Expr group : groups) {
      if (!(group instanceof Expr.ColumnRef)) {
        throw SqlException.dangerous(
            SqlException.SYNTAX, "GROUP BY can only contain table columns.");
      }
    }
    return groups;
  }

  private static Expr groupKey(TokenCursor tokens) throws SqlException {
    String name = tokens.name();
    if (!tokens.acceptOpen()) {
      return new Expr.ColumnRef(name);
    }
    ExprParser values = new ExprParser(tokens);
    if (name.equalsIgnoreCase(Expr.Call.TIME)
        && values.value() instanceof Expr.ColumnRef column
        && tokens.acceptArgument()
        && values.value() instanceof Expr.Literal width
        && ColumnType.SINT64.holds(width.value())) {
      tokens.close();
      return Functions.timeBucket(column.name(), width.value());
    }
    throw tokens.error("the only function in GROUP BY is time(column, width), as in time(t, 10m)");
  }

  private static List<SortKey> orderBy(TokenCursor tokens) throws SqlException {
    tokens.expect(Token.BY);
    List<SortKey> keys = new ArrayList<>();
    do {
      String column = tokens.name();
      boolean descending = !tokens.accept(Token.ASC) && tokens.accept(Token.DESC);
      boolean nullsFirst = descending;
      if (tokens.accept(Token.NULLS)) {
        nullsFirst = tokens.accept(Token.FIRST);
        if (!nullsFirst) {
          tokens.expect(Token.LAST, "FIRST or LAST");
        }
      }
      keys.add(new SortKey(column, descending, nullsFirst));
    } while (tokens.acceptTerm(Token.COMMA));
    return List.copyOf(keys);
  }

  private static long count(TokenCursor tokens) throws SqlException {
    return Integers.clamp(Integers.wide(tokens.integer()));
  }

  private static void requireGrouped(Expr expr, List<Expr> groupBy) throws SqlException {
    if (expr instanceof Expr.Arithmetic arithmetic) {
      requireGrouped(arithmetic.left(), groupBy);
      requireGrouped(arithmetic.right(), groupBy);
    } else if (expr instanceof Expr.Negate negate) {
      // Riak does not look into negated arithmetic here, and crashes on it later.
      if (!(negate.operand() instanceof Expr.Arithmetic)) {
        requireGrouped(negate.operand(), groupBy);
      }
    } else if ((expr instanceof Expr.AllColumns && !groupBy.contains(new Expr.ColumnRef("*")))
        || (expr instanceof Expr.ColumnRef column && !groupBy.contains(column))) {
      throw SqlException.rejected(
          SqlException.SYNTAX,
          "A field is specified in the select statement but not the GROUP BY.");
    }
  }
}
