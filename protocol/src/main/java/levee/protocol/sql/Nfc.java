package levee.protocol.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.text.Normalizer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Puts a statement into Unicode's composed form, as Riak TS 3.0 does before it reads any of it.
 * Erlang's procedure is not the standard's: it composes marks only with the first character of a
 * grapheme cluster, so it takes the two-part vowels of Tamil and Bengali apart for good.
 */
final class Nfc {
  /** Sorting the marks of one cluster takes quadratic time. */
  private static final int MAX_CLUSTER_CHARS = 256;

  /** Some tens of milliseconds' worth. */
  private static final int MAX_MARKS = 20_000;

  private static final Pattern CLUSTER = Pattern.compile("\\X");
  private static final int FIRST_MARK = 0x300;
  private static final int MARK_THAT_SORTS_FIRST = 0x334;
  private static final int MARK_THAT_SORTS_LAST = 0x345;
  private static final int NONE = -1;

  private static final int FIRST_HANGUL_LEAD = 0x1100;
  private static final int LAST_HANGUL_LEAD = 0x1112;
  private static final int NO_HANGUL_TRAIL = 0x11a7;
  private static final int LAST_HANGUL_TRAIL = 0x11c2;

  private final StringBuilder text;
  private int marks;

  private Nfc(int length) {
    text = new StringBuilder(length);
  }

  static boolean isAscii(byte[] sql) {
    for (byte b : sql) {
      if (b < 0) {
        return false;
      }
    }
    return true;
  }

  /** Takes UTF-8. Null if it has so many combining marks that it would take too long. */
  static byte @Nullable [] normalize(byte[] sql) {
    String written = new String(sql, UTF_8);
    if (written.chars().allMatch(c -> c < FIRST_MARK)) {
      return sql;
    }
    Nfc nfc = new Nfc(written.length());
    for (Matcher cluster = CLUSTER.matcher(written); cluster.find(); ) {
      int length = cluster.end() - cluster.start();
      if (length > MAX_CLUSTER_CHARS || nfc.marks > MAX_MARKS) {
        return null;
      }
      if (length == 1 && written.charAt(cluster.start()) < FIRST_MARK) {
        nfc.text.append(written.charAt(cluster.start()));
      } else {
        nfc.compose(decomposed(cluster.group()).codePoints().toArray());
      }
    }
    return nfc.text.toString().getBytes(UTF_8);
  }

  private void compose(int[] cluster) {
    marks += cluster.length - 1;
    int from = 0;
    for (; from + 1 < cluster.length && isHangulLead(cluster[from]); from++) {
      int syllable = pair(cluster[from], cluster[from + 1]);
      if (syllable != NONE) {
        composeHangul(syllable, cluster, from + 2);
        return;
      }
      text.appendCodePoint(cluster[from]);
    }
    int base = cluster[from];
    int lastKept = base;
    StringBuilder kept = new StringBuilder();
    for (int i = from + 1; i < cluster.length; i++) {
      int composed = pair(base, cluster[i]);
      if (composed != NONE && (!isMark(lastKept) || sortsBefore(lastKept, cluster[i]))) {
        base = composed;
      } else {
        lastKept = cluster[i];
        kept.appendCodePoint(lastKept);
      }
    }
    text.appendCodePoint(base).append(kept);
  }

  private void composeHangul(int syllable, int[] cluster, int next) {
    boolean trails =
        next < cluster.length
            && cluster[next] >= NO_HANGUL_TRAIL
            && cluster[next] <= LAST_HANGUL_TRAIL;
    text.appendCodePoint(trails ? syllable + cluster[next] - NO_HANGUL_TRAIL : syllable);
    for (int i = trails ? next + 1 : next; i < cluster.length; i++) {
      text.appendCodePoint(cluster[i]);
    }
  }

  private static boolean isHangulLead(int c) {
    return c >= FIRST_HANGUL_LEAD && c <= LAST_HANGUL_LEAD;
  }

  /** The one character that Unicode defines as exactly these two, or NONE. */
  private static int pair(int base, int next) {
    String composed = Normalizer.normalize(string(base, next), Normalizer.Form.NFC);
    return composed.codePointCount(0, composed.length()) == 1
            && decomposed(composed).endsWith(Character.toString(next))
        ? composed.codePointAt(0)
        : NONE;
  }

  /** Java does not give a character's combining class, but its sorting shows it. */
  private static boolean isMark(int c) {
    return sortsBefore(c, MARK_THAT_SORTS_LAST) || sortsBefore(MARK_THAT_SORTS_FIRST, c);
  }

  private static boolean sortsBefore(int a, int b) {
    return !Normalizer.isNormalized(string(b, a), Normalizer.Form.NFD);
  }

  private static String decomposed(String cluster) {
    return Normalizer.normalize(cluster, Normalizer.Form.NFD);
  }

  private static String string(int first, int second) {
    return new String(new int[] {first, second}, 0, 2);
  }
}
