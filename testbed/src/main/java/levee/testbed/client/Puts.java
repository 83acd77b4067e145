package levee.testbed.client;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import java.util.List;
import levee.protocol.pb.Riak;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.Value;
import levee.protocol.wire.Cells;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MessageCode;

/** TS put requests. */
public final class Puts {
  private Puts() {}

  public static ByteBuf ttb(String table, List<List<Value>> rows) {
    return Frames.ttb(
        FrameSocket.HEAP,
        terms -> {
          terms.tuple(4).atom("tsputreq").binary(ByteString.copyFromUtf8(table)).nil();
          terms.list(rows.size());
          for (List<Value> row : rows) {
            terms.tuple(row.size());
            row.forEach(cell -> terms.term(Cells.toTerm(cell)));
          }
          terms.nil();
        });
  }

  /** Protobuf's cells are typed, so this needs the types of the table's columns. */
  public static ByteBuf protobuf(String table, List<List<Value>> rows, List<ColumnType> types) {
    var put = Riak.TsPutReq.newBuilder().setTable(ByteString.copyFromUtf8(table));
    for (List<Value> row : rows) {
      var cells = Riak.TsRow.newBuilder();
      for (int i = 0; i < row.size(); i++) {
        cells.addCells(Cells.toProtobuf(row.get(i), types.get(i)));
      }
      put.addRows(cells);
    }
    return Frames.protobuf(FrameSocket.HEAP, MessageCode.TS_PUT, put.build());
  }
}
