package levee.protocol.ttb;

/** The byte that starts each term. A term can have several spellings, and Riak reads them all. */
public final class Tag {
  /** Precedes the outermost term. */
  public static final int VERSION = 131;

  public static final int BINARY_FLOAT = 70;
  public static final int BIT_BINARY = 77;
  public static final int COMPRESSED = 80;
  public static final int SMALL_INTEGER = 97;
  public static final int INTEGER = 98;
  public static final int TEXT_FLOAT = 99;
  public static final int ATOM = 100;
  public static final int SMALL_TUPLE = 104;
  public static final int LARGE_TUPLE = 105;
  public static final int NIL = 106;

  /** A list of small integers, one byte each. */
  public static final int STRING = 107;

  public static final int LIST = 108;
  public static final int BINARY = 109;
  public static final int SMALL_BIG = 110;
  public static final int LARGE_BIG = 111;
  public static final int SMALL_ATOM = 115;
  public static final int UTF8_ATOM = 118;
  public static final int SMALL_UTF8_ATOM = 119;

  private Tag() {}
}
