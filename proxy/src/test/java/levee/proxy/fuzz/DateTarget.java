package levee.proxy.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import java.util.HexFormat;
import levee.protocol.schema.RiakVersion;
import levee.protocol.sql.Scan;

/** Takes a date string. The period that it names must not end before it starts. */
public final class DateTarget {
  private static final String SELECT = "SELECT * FROM gauge WHERE station = 'weir' AND ";

  private DateTarget() {}

  public static void fuzzerTestOneInput(byte[] input) {
    String date = "0x" + HexFormat.of().formatHex(input);
    Scan from = read("time >= " + date + " AND time < 999999999999999");
    Scan to = read("time > -999999999999999 AND time <= " + date);
    if (from != null && to != null && from.range().fromMs() > to.range().toMs()) {
      throw new AssertionError("the period ends before it starts: " + new String(input, UTF_8));
    }
  }

  private static Scan read(String bounds) {
    return SqlTarget.read(RiakVersion.TS_1_5, ByteString.copyFromUtf8(SELECT + bounds));
  }
}
