package levee.protocol.ttb;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.Recording;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TermsTest {
  @Test
  void rewritesEveryRecordedReplyToTheSameBytes() throws IOException {
    List<ByteString> terms =
        Recording.all().stream()
            .flatMap(recording -> recording.replies().stream())
            .map(Recording.Line::frame)
            .filter(frame -> Frames.code(frame) == MessageCode.TTB)
            .map(frame -> ByteString.copyFrom(Frames.body(frame)))
            .toList();
    assertThat(terms)
        .hasSizeGreaterThan(50)
        .allSatisfy(
            bytes -> assertThat(Terms.toBinary(Terms.fromBinary(bytes, 0))).isEqualTo(bytes));
  }

  @ParameterizedTest
  @CsvSource({
    "255, 61ff",
    "256, 6200000100",
    "-1, 62ffffffff",
    "2147483647, 627fffffff",
    "2147483648, 6e040000000080",
    "-2147483648, 6280000000",
    "-2147483649, 6e040101000080",
    "9223372036854775807, 6e0800ffffffffffffff7f",
    "-9223372036854775808, 6e08010000000000000080",
    "9223372036854775808, 6e08000000000000000080"
  })
  void spellsIntegersAsErlangDoes(BigInteger value, String hex) {
    Term term = value.bitLength() < 64 ? new Term.Int(value.longValue()) : new Term.BigInt(value);
    ByteString bytes = ByteString.fromHex("83" + hex);
    assertThat(Terms.toBinary(term)).isEqualTo(bytes);
    assertThat(Terms.fromBinary(bytes, 0)).isEqualTo(term);
    TermReader reader =
        TermReader.open(Unpooled.wrappedBuffer(bytes.toByteArray()), 0, bytes.size(), 0);
    if (term instanceof Term.Int) {
      assertThat(reader.integer()).isEqualTo(value.longValue());
    } else {
      assertThatThrownBy(reader::integer).hasMessageContaining("64 bits");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "0.1, 1.00000000000000005551e-01",
    "0.0, 0.00000000000000000000e+00",
    "-0.0, -0.00000000000000000000e+00",
    "1000, 1.00000000000000000000e+03",
    "1e23, 9.99999999999999916114e+22",
    "4.9e-324, 4.94065645841246544177e-324",
    "-1.7976931348623157e308, -1.79769313486231570815e+308"
  })
  void spellsFloatsAsCDoes(double value, String text) {
    ByteBuf out = Unpooled.buffer();
    TextFloats.write(out, value);
    assertThat(out).isEqualTo(padded(text));
    assertThat(Double.doubleToLongBits(TextFloats.read(out, 0)))
        .isEqualTo(Double.doubleToLongBits(value));
  }

  @Test
  void readsTextFloatsExactlyEvenBetweenTwoDoubles() {
    Random random = new Random(3);
    for (int i = 0; i < 20_000; i++) {
      double value =
          Math.scalb(i % 7 == 0 ? 1 : random.nextDouble() - 0.5, random.nextInt(700) - 350);
      // On the double itself, halfway to the one below, or anywhere between.
      double ulps = i % 3 == 0 ? 0 : i % 3 == 1 ? 0.5 : random.nextDouble();
      BigDecimal exact = new BigDecimal(value).subtract(new BigDecimal(Math.ulp(value) * ulps));
      String text = String.format(Locale.ROOT, "%.20e", exact.round(new MathContext(21)));
      assertThat(TextFloats.read(padded(text), 0)).as(text).isEqualTo(Double.parseDouble(text));
    }
  }

  @Test
  void readsShorterFloatsButNotOtherText() {
    assertThat(TextFloats.read(padded("1.500000000000000e+00"), 0)).isEqualTo(1.5);
    for (String text : List.of("NaN", "1.5d", "1.0000000000000000000xe+00", "")) {
      assertThatThrownBy(() -> TextFloats.read(padded(text), 0)).isInstanceOf(TermException.class);
    }
  }

  @Test
  void skipsAnyDepthButBuildsOnlySoDeep() {
    ByteString deep = ByteString.fromHex("83" + "6801".repeat(100_000) + "6a");
    TermReader reader =
        TermReader.open(Unpooled.wrappedBuffer(deep.toByteArray()), 0, deep.size(), 0);
    reader.skip();
    assertThat(reader.position()).isEqualTo(deep.size());
    assertThatThrownBy(() -> Terms.fromBinary(deep, 0)).hasMessageContaining("nested");
  }

  private static ByteBuf padded(String text) {
    return Unpooled.buffer()
        .writeBytes(text.getBytes(US_ASCII))
        .writeZero(TextFloats.BYTES - text.length());
  }
}
