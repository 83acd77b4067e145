package levee.protocol.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.protobuf.ByteString;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.Locale;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.Value;

/**
 * Cuts bytes into tokens, one at a time. As in Riak's lexer the longest match wins, which is what
 * makes {@code -1} a number, {@code a-1} a name and {@code a/10/2} an error.
 */
final class Lexer {
  /** Converting digits takes quadratic time. No double has so many before its point. */
  static final int MAX_INTEGER_DIGITS = 400;

  private static final int DIGITS_THAT_FIT_A_LONG = 18;
  private static final int NONE = -1;

  private final RiakVersion version;
  private final byte[] sql;
  private int start;
  private int end;
  private String name = "";
  private Value value = Value.NULL;

  Lexer(RiakVersion version, byte[] sql) {
    this.version = version;
    this.sql = sql;
  }

  /** The text of the last NAME. */
  String name() {
    return name;
  }

  /** The value of the last STRING, INTEGER or FLOAT. */
  Value value() {
    return value;
  }

  /** Where the last token starts. */
  int start() {
    return start;
  }

  int end() {
    return end;
  }

  /** A syntax error at the last token. */
  SqlException error(String problem) {
    return SqlException.rejected(
        SqlException.SYNTAX, "syntax error at byte " + (start + 1) + ": " + problem);
  }

  Token next() throws SqlException {
    do {
      while (end < sql.length && at(end) <= ' ') {
        end++;
      }
      start = end;
    } while (skipComment());
    int first = at(end++);
    return switch (first) {
      case NONE -> {
        end = start;
        yield Token.END;
      }
      case '(' -> Token.OPEN;
      case ')' -> Token.CLOSE;
      case ',' -> Token.COMMA;
      case ';' -> Token.SEMICOLON;
      case '+' -> Token.PLUS;
      case '*' -> Token.STAR;
      case '=' -> Token.EQUAL;
      case '<' -> skip('=') ? Token.LESS_OR_EQUAL : Token.LESS;
      case '>' -> skip('=') ? Token.GREATER_OR_EQUAL : Token.GREATER;
      case '/' -> {
        end = Math.max(end, regexEnd());
        yield end == start + 1 ? Token.SLASH : Token.REGEX;
      }
      case '\'' -> {
        value = new Value.Bytes(quoted(first));
        yield Token.STRING;
      }
      case '"' -> quotedName();
      default -> wordOrNumber(first);
    };
  }

  /**
   * Riak lexes the whole text before it parses any, so a hex literal of odd length crashes it even
   * behind a syntax error. This looks for one in what is left, and may find it inside a string.
   */
  void refuseOddHexAhead() throws SqlException {
    for (int i = end; i < sql.length; i++) {
      if (at(i) == '0' && at(i + 1) == 'x') {
        i = hexEnd(i) - 1;
      }
    }
  }

  boolean mentionsNull() {
    return new String(sql, ISO_8859_1).toUpperCase(Locale.ROOT).contains("NULL");
  }

  private Token wordOrNumber(int first) throws SqlException {
    if (isLetter(first)) {
      while (isLetter(at(end)) || isDigit(at(end)) || at(end) == '_' || at(end) == '-') {
        end++;
      }
      Token token = Token.ofWord(version, sql, start, end);
      if (token == Token.NAME && !repeatsName()) {
        name = text(start);
      }
      return token;
    }
    if (first == '!' && skip('=')) {
      return Token.NOT_EQUAL;
    }
    if (first == '0' && at(end) == 'x') {
      return hex();
    }
    int digits = first == '-' ? start + 1 : start;
    int numberEnd = numberEnd(digits);
    if (numberEnd > digits) {
      end = numberEnd;
      return digitsEnd(digits) == end ? integer(digits) : real(digits);
    }
    if (first == '-') {
      return Token.MINUS;
    }
    throw error(first > 127 ? "only strings and comments may hold non-ASCII" : "stray character");
  }

  /** The two bounds of a range name the same column, which need not be made into two strings. */
  private boolean repeatsName() {
    boolean same = name.length() == end - start;
    for (int i = start; same && i < end; i++) {
      same = name.charAt(i - start) == sql[i];
    }
    return same;
  }

  private boolean skipComment() throws SqlException {
    if (at(start) == '-' && at(start + 1) == '-') {
      int digits = start;
      while (at(digits) == '-') {
        digits++;
      }
      while (at(end) != NONE && at(end) != '\n') {
        end++;
      }
      // Riak's numbers may start with any number of dashes, and win a tie with a comment.
      if (end > digits && numberEnd(digits) == end) {
        throw error("a comment that is only a number needs a space after its dashes");
      }
      return true;
    }
    if (at(start) == '/' && at(start + 1) == '*') {
      for (int i = start + 2; i < sql.length; i++) {
        if (at(i) == '*' && at(i + 1) == '/') {
          boolean isComment = regexEnd() < i + 2;
          end = isComment ? i + 2 : start;
          return isComment;
        }
      }
    }
    return false;
  }

  /** Where {@code /[^/][a-zA-Z0-9*.]+/i?} ends, if the token starts with one. */
  private int regexEnd() {
    int i = start + 2;
    while (isLetter(at(i)) || isDigit(at(i)) || at(i) == '*' || at(i) == '.') {
      i++;
    }
    if (at(start + 1) == '/' || i == start + 2 || at(i) != '/') {
      return NONE;
    }
    return at(i + 1) == 'i' ? i + 2 : i + 1;
  }

  private int numberEnd(int digits) {
    int i = digitsEnd(digits);
    if (at(i) == '.' && isDigit(at(i + 1))) {
      i = digitsEnd(i + 1);
    }
    if (i > digits && (at(i) == 'e' || at(i) == 'E')) {
      int exponent = at(i + 1) == '+' || at(i + 1) == '-' ? i + 2 : i + 1;
      return isDigit(at(exponent)) ? digitsEnd(exponent) : i;
    }
    return i;
  }

  private int digitsEnd(int from) {
    int i = from;
    while (isDigit(at(i))) {
      i++;
    }
    return i;
  }

  private Token integer(int digits) throws SqlException {
    boolean negative = digits > start;
    int significant = digits;
    while (at(significant) == '0') {
      significant++;
    }
    if (end - significant <= DIGITS_THAT_FIT_A_LONG) {
      long magnitude = 0;
      for (int i = significant; i < end; i++) {
        magnitude = magnitude * 10 + (sql[i] - '0');
      }
      value = new Value.Int(negative ? -magnitude : magnitude);
    } else if (end - significant <= MAX_INTEGER_DIGITS) {
      BigInteger magnitude = new BigInteger(text(significant));
      value = Value.integer(negative ? magnitude.negate() : magnitude);
    } else {
      throw SqlException.dangerous(
          SqlException.SYNTAX, "an integer has more than " + MAX_INTEGER_DIGITS + " digits");
    }
    return Token.INTEGER;
  }

  private Token real(int digits) throws SqlException {
    if (at(digits) == '.' && (digits > start || digitsEnd(digits + 1) < end)) {
      throw error("a number with a sign or an exponent needs a digit before its point");
    }
    double real = Double.parseDouble(text(start));
    if (Double.isInfinite(real)) {
      throw error("the number is too large for a double");
    }
    value = new Value.Real(real);
    return Token.FLOAT;
  }

  private Token hex() throws SqlException {
    end = hexEnd(start);
    for (int i = start + 2; i < end; i++) {
      if (!HexFormat.isHexDigit(at(i))) {
        throw error("a hex literal holds a letter past f");
      }
    }
    value = new Value.Bytes(ByteString.copyFrom(HexFormat.of().parseHex(text(start + 2))));
    return Token.STRING;
  }

  private int hexEnd(int from) throws SqlException {
    int i = from + 2;
    while (isLetter(at(i)) || isDigit(at(i))) {
      i++;
    }
    if ((i - from) % 2 != 0) {
      throw SqlException.crashing(
          SqlException.SYNTAX, "Hex strings must have an even number of characters.");
    }
    return i;
  }

  private Token quotedName() throws SqlException {
    name = quoted('"').toString(ISO_8859_1);
    for (int i = start; i < end; i++) {
      if (at(i) > 127) {
        throw error("a name must be ASCII");
      }
    }
    return Token.NAME;
  }

  /** Riak halves each doubled quote of either kind, whichever kind encloses the text. */
  private ByteString quoted(int quote) throws SqlException {
    boolean holdsQuotes = false;
    while (at(end) != quote || at(end + 1) == quote) {
      if (at(end) == NONE || at(end) == '\n') {
        throw error("a quote is not closed on its line");
      }
      holdsQuotes |= isQuote(at(end));
      end += at(end) == quote ? 2 : 1;
    }
    int close = end++;
    if (!holdsQuotes) {
      return ByteString.copyFrom(sql, start + 1, close - start - 1);
    }
    byte[] text = new byte[close - start];
    int length = 0;
    for (int i = start + 1; i < close; i += isQuote(sql[i]) && sql[i + 1] == sql[i] ? 2 : 1) {
      text[length++] = sql[i];
    }
    return ByteString.copyFrom(text, 0, length);
  }

  private boolean skip(char expected) {
    boolean found = at(end) == expected;
    end += found ? 1 : 0;
    return found;
  }

  private String text(int from) {
    return new String(sql, from, end - from, ISO_8859_1);
  }

  private int at(int index) {
    return index < sql.length ? sql[index] & 0xff : NONE;
  }

  private static boolean isQuote(int c) {
    return c == '\'' || c == '"';
  }

  private static boolean isDigit(int c) {
    return c >= '0' && c <= '9';
  }

  private static boolean isLetter(int c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  }
}
