package levee.proxy.query;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.Optional;
import levee.protocol.schema.TableSchema;
import levee.protocol.wire.MalformedFrameException;
import levee.protocol.wire.ReplySummary;
import levee.protocol.wire.RiakError;
import levee.protocol.wire.Writes;
import levee.proxy.cluster.Catalog;
import levee.proxy.size.RowIndexUpdater;
import org.jspecify.annotations.Nullable;

/**
 * Hands the doors' puts and deletes to the row index, with their table's schema. No write waits for
 * a schema, so one whose schema is not at hand when it ends is not recorded.
 */
public final class WriteRecorder {
  /** A smaller put holds too few rows to matter, and a larger one outlasts a DESCRIBE. */
  private static final int LARGE_PUT_BYTES = 64 * 1024;

  private final Catalog catalog;
  private final RowIndexUpdater index;

  WriteRecorder(Catalog catalog, RowIndexUpdater index) {
    this.catalog = catalog;
    this.index = index;
  }

  /** Asks for the schema that a large put will need, as it is sent. */
  public void beforeWrite(ByteBuf frame) {
    if (frame.readableBytes() > LARGE_PUT_BYTES) {
      try {
        var unused = catalog.schema(Writes.read(frame).table());
      } catch (MalformedFrameException expected) {
        // The node says what is wrong with it.
      }
    }
  }

  /** The same, for a put over HTTP of which this much has come. */
  public void beforeJsonPut(String table, ByteString start) {
    if (start.size() > LARGE_PUT_BYTES) {
      var unused = catalog.schema(table);
    }
  }

  /**
   * Notes the rows of a put or a delete.
   *
   * @param reply null if none came
   */
  public void onWrite(ByteBuf frame, @Nullable ReplySummary reply) {
    if (mayHaveStored(reply)) {
      index.onWrite(frame, reply != null && reply.error() == null, catalog::cached);
    }
  }

  /** Notes the rows of a put over HTTP that a node has stored. */
  public void onJsonPut(String table, ByteString body) {
    TableSchema schema = catalog.cached(table);
    if (schema == null) {
      return;
    }
    try {
      JsonPuts.forEachBatch(body, schema, rows -> index.onRows(schema, rows));
    } catch (IOException unreadable) {
      index.onMissedWrite(schema);
    }
  }

  /** Notes that rows of the table may have changed, by a write whose rows were not read. */
  public void onUnreadWrite(String table, boolean deleting) {
    if (deleting) {
      index.onDeleteFrom(table);
    }
    Optional.ofNullable(catalog.cached(table)).ifPresent(index::onMissedWrite);
  }

  /** Of Riak's errors, only a failed put can leave some of a write's rows stored. */
  static boolean mayHaveStored(@Nullable ReplySummary reply) {
    RiakError error = reply == null ? null : reply.error();
    return error == null || error.code() == RiakError.PUT_FAILED;
  }
}
