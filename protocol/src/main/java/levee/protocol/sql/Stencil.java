package levee.protocol.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.List;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import org.jspecify.annotations.Nullable;

/**
 * A SELECT that has been read, with holes where its series and its bounds were.
 *
 * <p>It is cut only from a WHERE clause that has nothing but those, each once, as {@code column
 * operator literal}. Riak then orders the conditions by operator and column alone, so no value can
 * change what the statement means. Whatever a hole cannot take plainly is left to the parser.
 */
final class Stencil {
  /** Such a number fits in 64 bits, even with one added. */
  private static final int MAX_DIGITS = 18;

  private static final int NOT_SERIES = -1;

  /**
   * A place for a value.
   *
   * @param at where it is in {@link #text}; inside the quotes, if it has any
   * @param series which of the series' columns it names, or {@link #NOT_SERIES} for a bound
   */
  private record Hole(int at, boolean quoted, int series, Token operator) {}

  /** The statement without its values. */
  private final byte[] text;

  private final Hole[] holes;
  private final TableSchema schema;
  private final Shape shape;
  private final Statement.Select select;

  private Stencil(byte[] text, List<Hole> holes, Scan scan) {
    this.text = text;
    this.holes = holes.toArray(Hole[]::new);
    this.schema = scan.schema();
    this.shape = scan.shape();
    Statement.Select read = scan.select();
    this.select =
        new Statement.Select(
            read.table(),
            read.columns(),
            null,
            read.groupBy(),
            read.orderBy(),
            read.limit(),
            read.offset());
  }

  /** Cuts a statement that was read as this scan; null if it is not of the plain kind. */
  static @Nullable Stencil cut(ByteString sql, Scan scan) {
    // After a slash the lexer looks ahead for a comment's or a pattern's end, even into a value.
    boolean looksAhead = sql.toString(ISO_8859_1).contains("/");
    if (looksAhead || scan.filtered() || scan.select().crashesProtobuf()) {
      return null;
    }
    try {
      return cut(sql.toByteArray(), scan);
    } catch (SqlException e) {
      throw new IllegalArgumentException("the scan is not this statement's", e);
    }
  }

  private static @Nullable Stencil cut(byte[] sql, Scan scan) throws SqlException {
    Lexer lexer = new Lexer(sql);
    Token token = lexer.next();
    while (token != Token.WHERE && token != Token.END) {
      token = lexer.next();
    }
    var text = ByteString.newOutput();
    List<Hole> holes = new ArrayList<>();
    int copied = 0;
    do {
      token = nextAfter(Token.OPEN, lexer);
      if (token != Token.NAME) {
        return null;
      }
      Column column = scan.schema().column(lexer.name());
      Token operator = lexer.next();
      token = lexer.next();
      boolean quoted = token == Token.STRING && sql[lexer.start()] == '\'';
      if (column == null || !(quoted ? isText(column) : token == Token.INTEGER)) {
        return null;
      }
      int quote = quoted ? 1 : 0;
      text.write(sql, copied, lexer.start() + quote - copied);
      copied = lexer.end() - quote;
      int series = scan.schema().seriesColumns().indexOf(column);
      holes.add(new Hole(text.size(), quoted, series, operator));
      token = nextAfter(Token.CLOSE, lexer);
    } while (token == Token.AND);
    text.write(sql, copied, sql.length - copied);
    return endsClause(token) && namesEachOnce(holes, scan)
        ? new Stencil(text.toByteString().toByteArray(), holes, scan)
        : null;
  }

  private static Token nextAfter(Token skipped, Lexer lexer) throws SqlException {
    Token token = lexer.next();
    while (token == skipped) {
      token = lexer.next();
    }
    return token;
  }

  /** A string beside any other column is a date. */
  private static boolean isText(Column column) {
    return column.type() == ColumnType.VARCHAR || column.type() == ColumnType.BLOB;
  }

  private static boolean endsClause(Token token) {
    return switch (token) {
      case END, SEMICOLON, GROUP, ORDER, LIMIT -> true;
      default -> false;
    };
  }

  /** Riak merges a condition with its repeat, which another value would make a filter. */
  private static boolean namesEachOnce(List<Hole> holes, Scan scan) {
    boolean instant =
        holes.stream().anyMatch(h -> h.series() == NOT_SERIES && h.operator() == Token.EQUAL);
    int bounds = scan.range() == null ? 0 : instant ? 1 : 2;
    long named = holes.stream().map(Hole::series).filter(i -> i != NOT_SERIES).distinct().count();
    return named == scan.series().size() && holes.size() == named + bounds;
  }

  /** The scan of a statement that differs only in its holes, and that Riak would run; else null. */
  @Nullable Scan fill(ByteString sql) {
    Value[] series = new Value[schema.seriesColumns().size()];
    long fromMs = 0;
    long toMs = 0;
    int at = 0;
    int matched = 0;
    for (Hole hole : holes) {
      if (!hasText(sql, at, matched, hole.at())) {
        return null;
      }
      int start = at + hole.at() - matched;
      matched = hole.at();
      if (hole.quoted()) {
        at = stringEnd(sql, start);
        series[hole.series()] = new Value.Bytes(sql.substring(start, at));
        continue;
      }
      long number = 0;
      for (at = start; at < sql.size() && isDigit(sql.byteAt(at)); at++) {
        number = number * 10 + (sql.byteAt(at) - '0');
      }
      if (at == start || at - start > MAX_DIGITS) {
        return null;
      } else if (hole.series() != NOT_SERIES) {
        series[hole.series()] = new Value.Int(number);
      } else {
        switch (hole.operator()) {
          case GREATER -> fromMs = number + 1;
          case GREATER_OR_EQUAL -> fromMs = number;
          case LESS -> toMs = number - 1;
          case LESS_OR_EQUAL -> toMs = number;
          default -> {
            fromMs = number;
            toMs = number;
          }
        }
      }
    }
    if (sql.size() - at != text.length - matched
        || !hasText(sql, at, matched, text.length)
        || fromMs > toMs) {
      return null;
    }
    TimeRange range = schema.quantum() == null ? null : new TimeRange(fromMs, toMs);
    return new Scan(schema, List.of(series), range, null, List.of(), shape, select);
  }

  private boolean hasText(ByteString sql, int at, int from, int to) {
    boolean same = at + to - from <= sql.size();
    for (int i = from; same && i < to; i++) {
      same = sql.byteAt(at - from + i) == text[i];
    }
    return same;
  }

  /** Stops at what the lexer treats specially, so that anything but the closing quote is a miss. */
  private static int stringEnd(ByteString sql, int start) {
    int at = start;
    while (at < sql.size() && !isSpecial(sql.byteAt(at))) {
      at++;
    }
    return at;
  }

  private static boolean isSpecial(byte character) {
    return character == '\'' || character == '"' || character == '\n';
  }

  static boolean isDigit(byte character) {
    return character >= '0' && character <= '9';
  }
}
