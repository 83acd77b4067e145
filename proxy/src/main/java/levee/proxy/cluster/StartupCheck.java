package levee.proxy.cluster;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import levee.protocol.pb.Riak;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.SqlWriter;
import levee.protocol.wire.Coverage;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MessageCode;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a node that answers pings is still starting. At first such a node knows no other
 * request. Then, until its vnodes are up, it describes tables and shows its ring, but fails every
 * read and write. Only those two signs count, so a node that fails in any other way is used.
 */
final class StartupCheck {
  private static final String NAME = "levee";
  private static final String UNKNOWN_REQUEST = "Unknown message code";
  private static final String NO_VNODES = "insufficient_vnodes";
  private static final String NO_PLAN = "no_primaries_available";

  /** A frozen replica would hold the read up for a minute. */
  private static final int READ_TIMEOUT_MS = 250;

  private final Supplier<Optional<TableSchema>> anyTable;
  private long plans;

  /** The table is for an account that may not read objects. It must have a quantum. */
  StartupCheck(Supplier<Optional<TableSchema>> anyTable) {
    this.anyTable = anyTable;
  }

  /** For its first moment, a node does not know even a ping. */
  static boolean isUnknownRequest(@Nullable Throwable failure) {
    return failure instanceof RiakException riak
        && riak.error().message().startsWith(UNKNOWN_REQUEST);
  }

  /** Fails with a {@link NodeException}. */
  CompletableFuture<Boolean> isStarting(NodeConnection node) {
    return errorOf(node, read())
        .thenCompose(
            error ->
                error.startsWith(UNKNOWN_REQUEST) ? hasNoService(node) : lacksVnodes(node, error));
  }

  /** A server may know statements and no objects. Or it has learned both since the first read. */
  private CompletableFuture<Boolean> hasNoService(NodeConnection node) {
    return errorOf(node, ServiceAccount.query(SqlWriter.describe(NAME)))
        .thenCompose(
            error ->
                error.startsWith(UNKNOWN_REQUEST)
                    ? completedFuture(true)
                    : errorOf(node, read()).thenCompose(again -> lacksVnodes(node, again)));
  }

  private CompletableFuture<Boolean> lacksVnodes(NodeConnection node, String readError) {
    if (!readError.startsWith("Permission denied")) {
      return completedFuture(readError.contains(NO_VNODES));
    }
    return anyTable
        .get()
        .flatMap(this::plan)
        .map(request -> errorOf(node, request).thenApply(error -> error.contains(NO_PLAN)))
        .orElse(completedFuture(false));
  }

  /** Of a key that need not exist, from one replica. */
  private static ByteBuf read() {
    ByteString name = ByteString.copyFromUtf8(NAME);
    var request =
        Riak.GetReq.newBuilder()
            .setBucket(name)
            .setKey(name)
            .setR(1)
            .setHead(true)
            .setTimeout(READ_TIMEOUT_MS);
    return Frames.protobuf(ByteBufAllocator.DEFAULT, MessageCode.GET, request.build());
  }

  /**
   * Of another quantum each time, since the replicas of any one may be on nodes that are down. Riak
   * closes the connection if it has no plan.
   */
  private Optional<ByteBuf> plan(TableSchema table) {
    return Optional.ofNullable(table.quantum())
        .map(quantum -> 1 + quantum.widthMs() * plans++)
        .map(fromMs -> SqlWriter.anyRows(table, TimeRange.until(fromMs, fromMs + 2)))
        .map(sql -> Coverage.request(ByteBufAllocator.DEFAULT, table.name(), sql));
  }

  /** The text of the node's error, or an empty one. */
  private static CompletableFuture<String> errorOf(NodeConnection node, ByteBuf request) {
    return node.ask(request)
        .thenApply(reply -> "")
        .exceptionally(
            failure -> {
              if (Failures.unwrap(failure) instanceof RiakException riak) {
                return riak.error().message();
              }
              throw new CompletionException(Failures.unwrap(failure));
            });
  }
}
