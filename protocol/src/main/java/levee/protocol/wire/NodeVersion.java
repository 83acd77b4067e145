package levee.protocol.wire;

import com.google.protobuf.InvalidProtocolBufferException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import levee.protocol.pb.Riak;
import levee.protocol.schema.RiakVersion;

/**
 * What a node's server info says of its version.
 *
 * @param serverVersion in the node's words, which are empty if it gave none
 */
public record NodeVersion(String serverVersion) {
  public static final NodeVersion UNSTATED = new NodeVersion("");

  private static final Pattern MAJOR = Pattern.compile("\\d{1,9}");
  private static final int MAX_LENGTH = 64;

  public static ByteBuf request(ByteBufAllocator allocator) {
    return Frames.empty(allocator, MessageCode.SERVER_INFO);
  }

  /** Any reply but server info states no version. */
  public static NodeVersion read(ByteBuf reply) {
    if (Frames.code(reply) != MessageCode.SERVER_INFO_REPLY) {
      return UNSTATED;
    }
    try {
      String text =
          Riak.ServerInfoResp.parseFrom(Frames.body(reply)).getServerVersion().toStringUtf8();
      return new NodeVersion(
          text.substring(0, Math.min(text.length(), MAX_LENGTH)).replaceAll("[^ -~]", "?"));
    } catch (InvalidProtocolBufferException e) {
      return UNSTATED;
    }
  }

  /** Riak TS 1.5.2 gives the number of the Riak KV on which it was built. */
  public static String serverVersionOf(RiakVersion version) {
    return version == RiakVersion.TS_1_5 ? "2.2.0" : version.release();
  }

  /** The known version that is nearest, or the oldest if the node gave no number. */
  public RiakVersion nearest() {
    Matcher major = MAJOR.matcher(serverVersion);
    return major.find() && Integer.parseInt(major.group()) >= 3
        ? RiakVersion.TS_3_0
        : RiakVersion.TS_1_5;
  }

  public boolean isKnown() {
    return serverVersion.equals(serverVersionOf(nearest()));
  }

  /** What follows a node's name in a log line or a finding. */
  public String describe() {
    String release = "Riak TS " + nearest().release();
    if (isKnown()) {
      return "runs " + release;
    }
    String stated =
        serverVersion.isEmpty()
            ? "states no version"
            : "states the unknown version " + serverVersion;
    return stated + ", and is treated as " + release;
  }
}
