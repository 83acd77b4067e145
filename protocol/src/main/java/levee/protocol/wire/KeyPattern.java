package levee.protocol.wire;

import java.nio.ByteBuffer;

/**
 * The bytes with which a row of a put starts, up to the end of its key, less the digits of its
 * time. Most rows start as the one before did, and comparing is several times as fast as decoding.
 */
final class KeyPattern {
  /** The time's digits are read as one word. */
  static final int MAX_DIGITS = 7;

  private static final int MAX_WORDS = 16;

  /** Enough for most keys. A loop costs more to enter than these take to compare. */
  private static final int FIRST_WORDS = 4;

  private final ByteBuffer view;
  private final long[] words = new long[MAX_WORDS];
  private final long[] masks = new long[MAX_WORDS];
  private int wordCount;
  private int length;
  private int digitsOffset;
  private long digitsMask;

  /** Fits nothing yet. The view is little-endian. */
  KeyPattern(ByteBuffer view) {
    this.view = view;
  }

  void clear() {
    wordCount = 0;
  }

  /**
   * Takes a row's start as the pattern, unless that is too long.
   *
   * @param fixedBits those bits of each digit that belong to the encoding, and not to the time
   */
  void set(int start, int end, int digitsStart, int digits, int fixedBits) {
    length = end - start;
    wordCount = Math.max(FIRST_WORDS, (length + Long.BYTES - 1) / Long.BYTES);
    if (wordCount > MAX_WORDS || digits > MAX_DIGITS || !isInView(start)) {
      clear();
      return;
    }
    for (int i = 0; i < wordCount; i++) {
      words[i] = view.getLong(start + Long.BYTES * i);
      masks[i] = lowBytes(length - Long.BYTES * i);
    }
    digitsOffset = digits == 0 ? 0 : digitsStart - start;
    digitsMask = lowBytes(digits);
    for (int i = digitsOffset; i < digitsOffset + digits; i++) {
      masks[i / Long.BYTES] &= ~((0xffL & ~fixedBits) << (Byte.SIZE * (i % Long.BYTES)));
    }
  }

  private static long lowBytes(int count) {
    return count >= Long.BYTES ? -1 : (1L << (Byte.SIZE * Math.max(0, count))) - 1;
  }

  /** Words are read whole, and the time's may start in the last of them. */
  private boolean isInView(int start) {
    return Long.BYTES * (wordCount + 1) <= view.limit() - start;
  }

  boolean fits(int start) {
    if (wordCount == 0 || !isInView(start)) {
      return false;
    }
    long differences = differ(start, 0) | differ(start, 1) | differ(start, 2) | differ(start, 3);
    for (int i = FIRST_WORDS; i < wordCount; i++) {
      differences |= differ(start, i);
    }
    return differences == 0;
  }

  private long differ(int start, int word) {
    return (view.getLong(start + Long.BYTES * word) ^ words[word]) & masks[word];
  }

  int length() {
    return length;
  }

  /** Of a row that fits, the first in the lowest byte. */
  long digits(int start) {
    return view.getLong(start + digitsOffset) & digitsMask;
  }
}
