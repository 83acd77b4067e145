package levee.protocol.sql;

import java.util.HexFormat;

/**
 * Writes one statement's form from the tokens that the parser takes. It ends where the parser
 * stops, since what follows a misplaced quote may be the inside of a string.
 */
public final class FormWriter {
  private static final int MAX_LENGTH = 500;
  private static final String MORE = "...";

  // The constants of the 64-bit FNV-1a hash.
  private static final long HASH_START = 0xcbf29ce484222325L;
  private static final long HASH_PRIME = 0x100000001b3L;

  private final StringBuilder text = new StringBuilder(128);
  private Token last = Token.END;
  private Token beforeLast = Token.END;
  private int lastStart;
  private boolean whole;

  void add(Token token, Lexer lexer) {
    // An INSERT has one form, however many rows it has.
    if (last == Token.VALUES || token == Token.SEMICOLON) {
      return;
    }
    if (token == Token.END) {
      whole = true;
      return;
    }
    // So has an IN, however many values it has.
    if (last == Token.OPEN && beforeLast == Token.IN) {
      if (token != Token.CLOSE) {
        return;
      }
      text.append('?');
    }
    if (token == Token.OPEN && endsInFunction()) {
      for (int i = lastStart; i < text.length(); i++) {
        text.setCharAt(i, Character.toUpperCase(text.charAt(i)));
      }
    } else if (!text.isEmpty()
        && last != Token.OPEN
        && token != Token.CLOSE
        && token != Token.COMMA) {
      text.append(' ');
    }
    lastStart = text.length();
    // A name that is compared with a column is most likely a string in the wrong quotes.
    if (token == Token.NAME && !(isComparison(last) && beforeLast == Token.NAME)) {
      addName(lexer.name());
    } else {
      text.append(spelling(token));
    }
    beforeLast = last;
    last = token;
  }

  private boolean endsInFunction() {
    return last == Token.NAME && beforeLast != Token.INTO && beforeLast != Token.TABLE;
  }

  private static boolean isComparison(Token token) {
    return token.compareTo(Token.EQUAL) >= 0 && token.compareTo(Token.GREATER_OR_EQUAL) <= 0;
  }

  private void addName(String name) {
    boolean plain = !name.isEmpty();
    for (int i = 0; plain && i < name.length(); i++) {
      plain = Character.isLetterOrDigit(name.charAt(i)) || name.charAt(i) == '_';
    }
    text.append(plain ? name : '"' + name.replaceAll("[^ -~]", "?").replace("\"", "\"\"") + '"');
  }

  private static String spelling(Token token) {
    return switch (token) {
      case NAME, STRING, INTEGER, FLOAT, REGEX, TRUE, FALSE -> "?";
      case EQUAL -> "=";
      case NOT_EQUAL -> "!=";
      case LESS -> "<";
      case LESS_OR_EQUAL -> "<=";
      case GREATER -> ">";
      case GREATER_OR_EQUAL -> ">=";
      case OPEN -> "(";
      case CLOSE -> ")";
      case PLUS -> "+";
      case MINUS -> "-";
      case STAR -> "*";
      case SLASH -> "/";
      case COMMA -> ",";
      default -> token.name();
    };
  }

  /** Ask once the parser has returned or thrown. */
  public StatementForm form() {
    String all = whole ? text.toString() : (text + " " + MORE).strip();
    long hash = HASH_START;
    for (int i = 0; i < all.length(); i++) {
      hash = (hash ^ all.charAt(i)) * HASH_PRIME;
    }
    return new StatementForm(
        HexFormat.of().toHexDigits(hash),
        all.length() <= MAX_LENGTH ? all : all.substring(0, MAX_LENGTH) + MORE);
  }
}
