package levee.protocol.ttb;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.buffer.ByteBuf;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.regex.Pattern;

/**
 * Doubles as Riak writes them: C's {@code %.20e}, padded with zero bytes.
 *
 * <p>{@link Double#parseDouble} does big-number arithmetic on 21 digits. But these digits were
 * printed from a double, so they lie almost on it and far from any rounding boundary: 18 of them
 * times a 63-bit power of ten decide it. Text near a boundary still goes to the JDK.
 */
final class TextFloats {
  static final int BYTES = 31;

  private static final MathContext PRINTED = new MathContext(21, RoundingMode.HALF_EVEN);
  private static final Pattern ANY_FLOAT = Pattern.compile("[+-]?\\d+\\.\\d+([eE][+-]?\\d+)?");

  /** The fast path takes two-digit exponents, which keeps it clear of subnormals and overflow. */
  private static final int MAX_EXPONENT = 99;

  private static final int FRACTION_DIGITS_USED = 17;

  /** 10^(e - 17) is about MANTISSAS[e + 99] * 2^SHIFTS[e + 99]; each has its top bit at 62. */
  private static final long[] MANTISSAS = new long[2 * MAX_EXPONENT + 1];

  private static final int[] SHIFTS = new int[MANTISSAS.length];

  static {
    int scale = 512;
    for (int i = 0; i < MANTISSAS.length; i++) {
      int power = i - MAX_EXPONENT - FRACTION_DIGITS_USED;
      BigInteger scaled = new BigDecimal(BigInteger.ONE.shiftLeft(scale), -power).toBigInteger();
      int dropped = scaled.bitLength() - 63;
      MANTISSAS[i] = scaled.shiftRight(dropped).longValueExact();
      SHIFTS[i] = dropped - scale;
    }
  }

  private TextFloats() {}

  static double read(ByteBuf bytes, int start) {
    boolean negative = bytes.getByte(start) == '-';
    double magnitude = printedMagnitude(bytes, negative ? start + 1 : start);
    if (Double.isNaN(magnitude)) {
      return readAnySpelling(bytes, start);
    }
    return negative ? -magnitude : magnitude;
  }

  /** Reads {@code d.dddddddddddddddddddde+dd}, or gives NaN where it cannot be sure. */
  private static double printedMagnitude(ByteBuf bytes, int at) {
    int leadAndPoint = bytes.getShortLE(at);
    int lead = (leadAndPoint & 0xff) - '0';
    long first = eightDigits(bytes.getLongLE(at + 2));
    long second = eightDigits(bytes.getLongLE(at + 10));
    long rest = bytes.getLongLE(at + 18);
    // The last four digits and the exponent's two, with zeros in place of the "e" and the sign.
    long last = eightDigits((rest & 0xffff_0000_ffff_ffffL) | 0x0000_3030_0000_0000L);
    int sign = (int) (rest >>> 40) & 0xff;
    if ((lead | (9 - lead) | first | second | last) < 0
        || leadAndPoint >> 8 != '.'
        || (byte) (rest >>> 32) != 'e'
        || (sign != '+' && sign != '-')
        || bytes.getByte(at + 26) != 0) {
      return Double.NaN;
    }
    if (lead == 0) {
      return (first | second | last) == 0 ? 0 : Double.NaN;
    }
    long digits = ((lead * 100_000_000L + first) * 100_000_000L + second) * 10 + last / 10_000_000;
    int exponent = (int) (last % 100);
    return scale(digits, MAX_EXPONENT + (sign == '-' ? -exponent : exponent));
  }

  private static double scale(long digits, int power) {
    int raised = Long.numberOfLeadingZeros(digits) - 1;
    long product = Math.multiplyHigh(digits << raised, MANTISSAS[power]);
    int topped = Long.numberOfLeadingZeros(product) - 2;
    product <<= topped;
    // 62 bits: a double's 53, and 9 to round by. The digits left out would add less than 47 to
    // those, and the two truncations less than 4.
    long below = product & 511;
    if (below > 256 - 64 && below <= 256) {
      return Double.NaN;
    }
    return (double) ((product + 256) >>> 9) * twoTo(SHIFTS[power] + 64 + 9 - raised - topped);
  }

  private static double twoTo(int exponent) {
    return Double.longBitsToDouble((long) (exponent + Double.MAX_EXPONENT) << 52);
  }

  /** The value of eight ASCII digits, the first in the lowest byte; -1 if any is no digit. */
  private static long eightDigits(long text) {
    long digits = text - 0x3030_3030_3030_3030L;
    if ((((text + 0x4646_4646_4646_4646L) | digits) & 0x8080_8080_8080_8080L) != 0) {
      return -1;
    }
    long pairs = (digits * 10 + (digits >>> 8)) & 0x00ff_00ff_00ff_00ffL;
    long fours = (pairs * 100 + (pairs >>> 16)) & 0x0000_ffff_0000_ffffL;
    return (fours * 10_000 + (fours >>> 32)) & 0xffff_ffffL;
  }

  private static double readAnySpelling(ByteBuf bytes, int start) {
    int length = bytes.bytesBefore(start, BYTES, (byte) 0);
    String text = bytes.toString(start, length < 0 ? BYTES : length, US_ASCII);
    if (!ANY_FLOAT.matcher(text).matches()) {
      throw new TermException("a float's text is not a number");
    }
    return Double.parseDouble(text);
  }

  static void write(ByteBuf out, double value) {
    // Not String.format, which pads the shortest decimal with zeros where C prints true digits.
    BigDecimal rounded = new BigDecimal(Math.abs(value)).round(PRINTED);
    String digits = rounded.unscaledValue().toString();
    int exponent = digits.length() - 1 - rounded.scale();
    StringBuilder text = new StringBuilder(BYTES);
    if (Double.doubleToRawLongBits(value) < 0) {
      text.append('-');
    }
    text.append(digits.charAt(0)).append('.').append(digits, 1, digits.length());
    text.append("0".repeat(PRINTED.getPrecision() - digits.length()));
    text.append(exponent < 0 ? "e-" : "e+").append(Math.abs(exponent) < 10 ? "0" : "");
    text.append(Math.abs(exponent));
    out.writeZero(BYTES - out.writeCharSequence(text, US_ASCII));
  }
}
