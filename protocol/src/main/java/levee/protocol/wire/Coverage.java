package levee.protocol.wire;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import levee.protocol.pb.Connection;
import levee.protocol.pb.Riak;
import levee.protocol.ttb.TermException;

/** Coverage plans, which tell a client which node's own address to dial for each part of a read. */
public final class Coverage {
  private static final int BUCKET_COVERAGE = 70;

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
