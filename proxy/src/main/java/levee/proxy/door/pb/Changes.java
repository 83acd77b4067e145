package levee.proxy.door.pb;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.concurrent.CompletableFuture;
import levee.protocol.sql.Statement;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.ReplySummary;
import levee.protocol.wire.RiakError;
import levee.proxy.cluster.Catalog;
import levee.proxy.query.RowChange;
import levee.proxy.size.Predictor;
import org.jspecify.annotations.Nullable;

/** Follows the requests that change rows or tables. */
public final class Changes {
  private final Catalog catalog;
  private final Predictor predictor;

  public Changes(Catalog catalog, Predictor predictor) {
    this.catalog = catalog;
    this.predictor = predictor;
  }

  /** A put or a delete is on its way. */
  void onWrite(ByteBuf frame) {
    predictor.onWrite(frame, catalog::atHand);
  }

  /** A statement other than SELECT has succeeded. */
  void onDone(Statement statement, @Nullable RowChange change) {
    if (statement instanceof Statement.CreateTable create) {
      catalog.forget(create.table());
    } else if (change instanceof RowChange.Inserted inserted) {
      predictor.onInsert(inserted.schema(), inserted.rows());
    } else if (change instanceof RowChange.Deleted deleted) {
      predictor.onDelete(deleted.schema(), deleted.localKey());
    }
  }

  /** Whether a CREATE TABLE failed as it does when the table is already there. */
  static boolean foundTable(ReplySummary summary) {
    RiakError error = summary.error();
    return error != null && error.code() == RiakError.CREATE_FAILED;
  }

  /** Whether the cluster's table of that name has the statement's columns and keys. */
  CompletableFuture<Boolean> exists(Statement.CreateTable create) {
    catalog.forget(create.table());
    return catalog
        .schema(create.table())
        .thenApply(schema -> schema.describe().equals(create.schema().describe()));
  }

  /** What Riak answers a CREATE TABLE that works. */
  static ByteBuf createdReply(ByteBufAllocator allocator, Encoding encoding) {
    return encoding == Encoding.TTB
        ? Frames.ttb(allocator, term -> term.atom("tsqueryresp"))
        : Frames.empty(allocator, MessageCode.TS_QUERY_REPLY);
  }
}
