package levee.protocol.wire;

/** The byte after a frame's length. Codes not named here are relayed all the same. */
public final class MessageCode {
  public static final int ERROR = 0;
  public static final int PING = 1;
  public static final int PONG = 2;
  public static final int SERVER_INFO = 7;
  public static final int SERVER_INFO_REPLY = 8;
  public static final int GET = 9;
  public static final int GET_REPLY = 10;
  public static final int PUT = 11;
  public static final int PUT_REPLY = 12;
  public static final int DELETE = 13;
  public static final int DELETE_REPLY = 14;
  public static final int LIST_BUCKETS = 15;
  public static final int LIST_BUCKETS_REPLY = 16;
  public static final int LIST_KEYS = 17;
  public static final int LIST_KEYS_REPLY = 18;
  public static final int MAP_REDUCE = 23;
  public static final int MAP_REDUCE_REPLY = 24;
  public static final int INDEX = 25;
  public static final int INDEX_REPLY = 26;
  public static final int BUCKET_FOLD = 40;
  public static final int BUCKET_FOLD_REPLY = 41;
  public static final int INDEX_BODY_REPLY = 42;
  public static final int TS_QUERY = 90;
  public static final int TS_QUERY_REPLY = 91;
  public static final int TS_PUT = 92;
  public static final int TS_PUT_REPLY = 93;
  public static final int TS_DELETE = 94;
  public static final int TS_DELETE_REPLY = 95;
  public static final int TS_GET = 96;
  public static final int TS_GET_REPLY = 97;
  public static final int TS_LIST_KEYS = 98;
  public static final int TS_LIST_KEYS_REPLY = 99;
  public static final int TS_COVERAGE = 100;
  public static final int TS_COVERAGE_REPLY = 101;

  /** Any request or reply in term-to-binary; the term says which. */
  public static final int TTB = 104;

  public static final int START_TLS = 255;

  private static final int FIRST_AAE_FOLD = 210;
  private static final int LAST_AAE_FOLD = 231;

  private MessageCode() {}

  /** One of 3.0's folds over the anti-entropy store. Its whole result comes in one frame. */
  public static boolean isAaeFold(int code) {
    return code >= FIRST_AAE_FOLD && code <= LAST_AAE_FOLD;
  }
}
