package levee.protocol.wire;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import levee.protocol.pb.Connection;
import levee.protocol.pb.Riak;
import levee.protocol.ttb.TermException;

/** Coverage plans, which tell a client which node's own address to dial for each part of a read. */
public final class Coverage {
  private static final int BUCKET_COVERAGE = 70;

  private static final int HASH_BITS = 160;

  /** The least size of the ring, and the number of nodes, that a plan's vnodes show. */
  public record Spread(int ringSize, int nodes) {}

  private Coverage() {}

  public static boolean isRequest(int code) {
    return code == MessageCode.TS_COVERAGE || code == BUCKET_COVERAGE;
  }

  /** Asks for the plan of a SELECT. */
  public static ByteBuf request(ByteBufAllocator allocator, String table, ByteString sql) {
    var request =
        Riak.TsCoverageReq.newBuilder()
            .setQuery(Riak.TsInterpolation.newBuilder().setBase(sql))
            .setTable(ByteString.copyFromUtf8(table));
    return Frames.protobuf(allocator, MessageCode.TS_COVERAGE, request.build());
  }

  /**
   * The first millisecond that a table's plan covers.
   *
   * @throws MalformedFrameException if the frame holds no plan, or an empty one
   */
  public static long startMs(ByteBuf reply) {
    return read(reply).getEntriesList().stream()
        .mapToLong(entry -> Cover.read(entry.getDetail()).range().fromMs())
        .min()
        .orElseThrow(() -> new MalformedFrameException("the coverage plan is empty"));
  }

  /**
   * Vnodes divide the hashes evenly, so the finest step between them gives their number.
   *
   * @throws MalformedFrameException if the frame holds no plan
   */
  public static Spread spread(ByteBuf reply) {
    List<Cover> covers =
        read(reply).getEntriesList().stream().map(entry -> Cover.read(entry.getDetail())).toList();
    int bits =
        covers.stream()
            .filter(cover -> cover.vnode().signum() > 0)
            .mapToInt(cover -> HASH_BITS - cover.vnode().getLowestSetBit())
            .max()
            .orElse(0);
    return new Spread(
        1 << Math.max(0, Math.min(Integer.SIZE - 2, bits)),
        (int) covers.stream().map(Cover::node).distinct().count());
  }

  /**
   * The same plan with one address in every entry.
   *
   * @throws MalformedFrameException if the frame holds no plan
   */
  public static ByteBuf redirect(ByteBufAllocator allocator, ByteBuf reply, String host, int port) {
    Connection.Plan plan = read(reply);
    Connection.Plan.Builder redirected = plan.toBuilder().clearEntries();
    ByteString ip = ByteString.copyFromUtf8(host);
    for (Connection.PlanEntry entry : plan.getEntriesList()) {
      redirected.addEntries(entry.toBuilder().setIp(ip).setPort(port));
    }
    return Frames.protobuf(allocator, Frames.code(reply), redirected.build());
  }

  /**
   * The address, unresolved, of each Erlang node that a table's plan names in its contexts.
   *
   * @throws MalformedFrameException if the frame holds no plan
   */
  public static Map<String, InetSocketAddress> nodes(ByteBuf reply) {
    Map<String, InetSocketAddress> nodes = new HashMap<>();
    if (Frames.code(reply) != MessageCode.TS_COVERAGE_REPLY) {
      return nodes;
    }
    for (Connection.PlanEntry entry : read(reply).getEntriesList()) {
      InetSocketAddress address =
          InetSocketAddress.createUnresolved(
              entry.getIp().toStringUtf8(), entry.getPort() & 0xffff);
      try {
        String name = nodes.containsValue(address) ? null : Cover.read(entry.getDetail()).node();
        if (name != null) {
          nodes.put(name, address);
        }
      } catch (TermException expected) {
        // A query with such a context is refused, so it needs no route.
      }
    }
    return nodes;
  }

  private static Connection.Plan read(ByteBuf reply) {
    try {
      return Connection.Plan.parseFrom(Frames.body(reply));
    } catch (InvalidProtocolBufferException e) {
      throw new MalformedFrameException("not a coverage plan: " + e.getMessage());
    }
  }
}
