package levee.proxy.cluster;

import com.google.protobuf.InvalidProtocolBufferException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.concurrent.CompletableFuture;
import levee.protocol.pb.Riak;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MalformedFrameException;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.Preflist;

/** What a node says of itself and of its cluster: its Erlang name, and a part of the ring. */
public record RingView(String nodeName, Preflist ring) {
  /** Fails if the node does not say, as when the account lacks {@code riak_kv.get_preflist}. */
  public static CompletableFuture<RingView> ask(ServiceAccount account, int node) {
    return account
        .ask(node, () -> Preflist.request(ByteBufAllocator.DEFAULT))
        .thenApply(Preflist::read)
        .thenCompose(
            ring ->
                account
                    .ask(
                        node, () -> Frames.empty(ByteBufAllocator.DEFAULT, MessageCode.SERVER_INFO))
                    .thenApply(info -> new RingView(nameIn(info), ring)));
  }

  private static String nameIn(ByteBuf serverInfo) {
    try {
      return Riak.ServerInfoResp.parseFrom(Frames.body(serverInfo)).getNode().toStringUtf8();
    } catch (InvalidProtocolBufferException e) {
      throw new MalformedFrameException("not a node's name: " + e.getMessage());
    }
  }
}
