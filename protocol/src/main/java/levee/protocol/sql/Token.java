package levee.protocol.sql;

import java.util.EnumSet;
import java.util.stream.IntStream;
import levee.protocol.schema.RiakVersion;

/** The kinds of token. Those from ALTER to WITH are keywords, spelt as they are named. */
enum Token {
  ALTER,
  AND,
  ASC,
  BLOB,
  BOOLEAN,
  BY,
  CREATE,
  DELETE,
  DESC,
  DESCRIBE,
  DOUBLE,
  EXPLAIN,
  FALSE,
  FIRST,
  FROM,
  GROUP,
  IN,
  INSERT,
  INTO,
  IS,
  KEY,
  LAST,
  LIMIT,
  NOT,
  NULL,
  NULLS,
  OFFSET,
  OR,
  ORDER,
  PRIMARY,
  QUANTUM,
  SELECT,
  SHOW,
  SINT64,
  TABLE,
  TABLES,
  TIMESTAMP,
  TRUE,
  VALUES,
  VARCHAR,
  WHERE,
  WITH,

  NAME,
  STRING,
  INTEGER,
  FLOAT,
  /** Text between slashes. Riak has no use for it, but it hides some comments and divisions. */
  REGEX,
  EQUAL,
  NOT_EQUAL,
  LESS,
  LESS_OR_EQUAL,
  GREATER,
  GREATER_OR_EQUAL,
  OPEN,
  CLOSE,
  PLUS,
  MINUS,
  STAR,
  SLASH,
  COMMA,
  SEMICOLON,
  END;

  private static final int LOWER_CASE_BIT = 0x20;

  private static final Token[][] KEYWORDS_BY_INITIAL =
      IntStream.rangeClosed('A', 'Z')
          .mapToObj(
              initial ->
                  EnumSet.range(ALTER, WITH).stream()
                      .filter(keyword -> keyword.name().charAt(0) == initial)
                      .toArray(Token[]::new))
          .toArray(Token[][]::new);

  /** The keyword that a word spells in any case, or NAME. The word starts with a letter. */
  static Token ofWord(RiakVersion version, byte[] sql, int start, int end) {
    for (Token keyword : KEYWORDS_BY_INITIAL[(sql[start] | LOWER_CASE_BIT) - 'a']) {
      if (keyword.name().length() == end - start && keyword.isSpeltAt(sql, start)) {
        return version == RiakVersion.TS_1_5 && (keyword == ALTER || keyword == IN)
            ? NAME
            : keyword;
      }
    }
    return NAME;
  }

  private boolean isSpeltAt(byte[] sql, int start) {
    String spelling = name();
    for (int i = 1; i < spelling.length(); i++) {
      if ((sql[start + i] | LOWER_CASE_BIT) != (spelling.charAt(i) | LOWER_CASE_BIT)) {
        return false;
      }
    }
    return true;
  }
}
