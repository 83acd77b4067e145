package levee.protocol.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.UnsafeByteOperations;
import java.text.Normalizer;

/** Puts a statement into Unicode's composed form, as Riak TS 3.0 does before it reads any of it. */
final class Nfc {
  private Nfc() {}

  static boolean isAscii(byte[] text) {
    for (byte b : text) {
      if (b < 0) {
        return false;
      }
    }
    return true;
  }

  static byte[] normalize(byte[] text) throws SqlException {
    if (!UnsafeByteOperations.unsafeWrap(text).isValidUtf8()) {
      throw SqlException.rejected(
          SqlException.SYNTAX, "the statement is not UTF-8: write other bytes in hex, as in 0xff");
    }
    return Normalizer.normalize(new String(text, UTF_8), Normalizer.Form.NFC).getBytes(UTF_8);
  }
}
