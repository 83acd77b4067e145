package levee.protocol.wire;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import levee.protocol.pb.Connection;

/**
 * Where a node says that one fixed key would be stored. It answers from its copy of the ring, and
 * reads no data.
 *
 * @param partitions those that would hold the key
 * @param owners the Erlang name of each one's owner, except owners that the node cannot reach
 */
public record Preflist(Set<Long> partitions, Map<Long, String> owners) {
  public static final int REQUEST = 33;
  public static final int REPLY = 34;

  private static final ByteString NAME = ByteString.copyFromUtf8("levee");

  public static ByteBuf request(ByteBufAllocator allocator) {
    return Frames.protobuf(
        allocator,
        REQUEST,
        Connection.PreflistReq.newBuilder().setBucket(NAME).setKey(NAME).build());
  }

  /**
   * Reads a reply.
   *
   * @throws MalformedFrameException if the frame holds no list, or an empty one, as from a node
   *     that is starting
   */
  public static Preflist read(ByteBuf reply) {
    Set<Long> partitions = new HashSet<>();
    Map<Long, String> owners = new HashMap<>();
    try {
      for (var item : Connection.PreflistResp.parseFrom(Frames.body(reply)).getPreflistList()) {
        partitions.add(item.getPartition());
        if (item.getPrimary()) {
          owners.put(item.getPartition(), item.getNode().toStringUtf8());
        }
      }
    } catch (InvalidProtocolBufferException e) {
      throw new MalformedFrameException("not a preference list: " + e.getMessage());
    }
    if (Frames.code(reply) != REPLY || partitions.isEmpty()) {
      throw new MalformedFrameException("not a preference list, or an empty one");
    }
    return new Preflist(Set.copyOf(partitions), Map.copyOf(owners));
  }
}
