package levee.proxy.door.pb;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.protobuf.InvalidProtocolBufferException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import levee.protocol.pb.Riak;
import levee.protocol.result.Results;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.ttb.Term;
import levee.protocol.wire.Cells;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.ReplyKind;
import levee.protocol.wire.RiakError;
import levee.proxy.cluster.Catalog;
import levee.proxy.cluster.ConnectionChoice;
import levee.proxy.dispatch.Caller;
import levee.proxy.execute.Destination;
import levee.proxy.execute.Forwarder;
import levee.proxy.execute.ReplyRelay;
import levee.proxy.execute.Resend;

/**
 * Riak TS 3.0 drops the connection rather than write a BLOB column in protobuf, so a get from a
 * table that has one is asked in TTB.
 */
public record BlobGets(Catalog catalog, Forwarder forwarder) {
  /**
   * For a get in protobuf.
   *
   * @param relay sends it as it is
   */
  CompletableFuture<?> answer(
      ProtobufClient client, Caller caller, ByteBuf frame, Supplier<CompletableFuture<?>> relay) {
    if (!client.connections().versions().contains(RiakVersion.TS_3_0)) {
      return relay.get();
    }
    Riak.TsGetReq get;
    try {
      get = Riak.TsGetReq.parseFrom(Frames.body(frame));
    } catch (InvalidProtocolBufferException leftToRiak) {
      return relay.get();
    }
    return caller
        .resume(catalog.schema(get.getTable().toStringUtf8(), caller.preferredNode()))
        .handle((schema, failure) -> failure == null && hasBlob(schema))
        .thenCompose(blob -> blob ? askInTtb(client, get) : relay.get().thenApply(done -> null));
  }

  private static boolean hasBlob(TableSchema schema) {
    return schema.columns().stream().anyMatch(column -> column.type() == ColumnType.BLOB);
  }

  private CompletableFuture<Void> askInTtb(ProtobufClient client, Riak.TsGetReq get) {
    ByteBufAllocator allocator = client.channel().alloc();
    List<Term> key = get.getKeyList().stream().map(Cells::fromProtobuf).map(Cells::toTerm).toList();
    Term request =
        Term.tuple(
            new Term.Atom("tsgetreq"),
            new Term.Binary(get.getTable()),
            new Term.Seq(key),
            get.hasTimeout()
                ? new Term.Int(Integer.toUnsignedLong(get.getTimeout()))
                : Term.UNDEFINED);
    var forwarded =
        new Forwarder.Forwarded(
            () -> Frames.ttb(allocator, terms -> terms.term(request)),
            ConnectionChoice.PREFER_OWN,
            ReplyKind.SINGLE,
            Resend.SAFE,
            ReplyRelay.Hold.WHOLE,
            Destination.ANY_NODE);
    Forwarder.Review inProtobuf =
        (summary, reply, resent) -> {
          RiakError error = summary.error();
          reply.replace(
              error != null
                  ? error.toFrame(allocator, Encoding.PROTOBUF)
                  : Results.writeGet(
                      allocator,
                      RiakVersion.TS_3_0,
                      Encoding.PROTOBUF,
                      Results.read(Objects.requireNonNull(reply.held()))));
          return completedFuture(null);
        };
    return forwarder
        .forward(forwarded, client.connections(), client, inProtobuf)
        .thenApply(done -> null);
  }
}
