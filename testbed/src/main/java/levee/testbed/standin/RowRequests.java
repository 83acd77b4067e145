package levee.testbed.standin;

import static levee.testbed.client.FrameSocket.HEAP;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.netty.buffer.ByteBuf;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import levee.protocol.pb.Riak;
import levee.protocol.result.Result;
import levee.protocol.result.Results;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.Value;
import levee.protocol.sql.Scan;
import levee.protocol.sql.ScanReader;
import levee.protocol.sql.SqlException;
import levee.protocol.sql.SqlParser;
import levee.protocol.sql.Statement;
import levee.protocol.ttb.Term;
import levee.protocol.wire.Cells;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.RiakError;
import levee.testbed.standin.store.Database;
import levee.testbed.standin.store.Rejection;
import levee.testbed.standin.store.Table;

/** Answers the time-series requests that are not SQL: put, get, delete, list keys and coverage. */
final class RowRequests {
  private static final int MAX_INFLATED_BYTES = 64 << 20;
  private static final int KEYS_PER_FRAME = 100;

  private final RiakVersion version;
  private final Database database;

  RowRequests(RiakVersion version, Database database) {
    this.version = version;
    this.database = database;
  }

  ByteBuf put(ByteBuf frame, Encoding encoding) throws InvalidProtocolBufferException {
    if (encoding == Encoding.TTB) {
      List<Term> fields = fields(frame);
      table(fields).put(items(fields.get(3)).stream().map(RowRequests::values).toList());
      return Frames.ttb(HEAP, terms -> terms.tuple(1).atom("tsputresp"));
    }
    var request = Riak.TsPutReq.parseFrom(Frames.body(frame));
    table(request.getTable())
        .put(request.getRowsList().stream().map(row -> values(row.getCellsList())).toList());
    return Frames.empty(HEAP, MessageCode.TS_PUT_REPLY);
  }

  ByteBuf get(ByteBuf frame, Encoding encoding) throws InvalidProtocolBufferException {
    if (encoding == Encoding.TTB) {
      List<Term> fields = fields(frame);
      return get(table(fields), values(fields.get(2)), encoding);
    }
    var request = Riak.TsGetReq.parseFrom(Frames.body(frame));
    return get(table(request.getTable()), values(request.getKeyList()), encoding);
  }

  private ByteBuf get(Table table, List<Value> key, Encoding encoding) {
    var result = new Result(table.schema().columns(), table.get(key).stream().toList());
    if (version == RiakVersion.TS_3_0
        && encoding == Encoding.PROTOBUF
        && !result.rows().isEmpty()
        && result.columns().stream().anyMatch(column -> column.type() == ColumnType.BLOB)) {
      throw new IllegalArgumentException("a BLOB cannot be written in protobuf");
    }
    return Results.writeGet(HEAP, version, encoding, result);
  }

  ByteBuf delete(Riak.TsDelReq request) {
    if (!table(request.getTable()).delete(values(request.getKeyList()))) {
      throw new Rejection(RiakError.NOT_FOUND, "notfound");
    }
    return Frames.empty(HEAP, MessageCode.TS_DELETE_REPLY);
  }

  List<ByteBuf> listKeys(Riak.TsListKeysReq request) {
    Table table = table(request.getTable());
    var frames = new ArrayList<ByteBuf>();
    Riak.TsListKeysResp.Builder batch = Riak.TsListKeysResp.newBuilder();
    for (var keys = table.keys().iterator(); keys.hasNext(); ) {
      List<Value> key = keys.next();
      Riak.TsRow.Builder row = Riak.TsRow.newBuilder();
      for (int i = 0; i < key.size(); i++) {
        row.addCells(
            Cells.toProtobuf(key.get(i), table.schema().localKey().get(i).column().type()));
      }
      if (batch.addKeys(row).getKeysCount() == KEYS_PER_FRAME || !keys.hasNext()) {
        frames.add(keysFrame(batch, false));
        batch.clear();
      }
    }
    frames.add(keysFrame(batch, true));
    return frames;
  }

  private static ByteBuf keysFrame(Riak.TsListKeysResp.Builder keys, boolean done) {
    return Frames.protobuf(HEAP, MessageCode.TS_LIST_KEYS_REPLY, keys.setDone(done).build());
  }

  ByteBuf coverage(Riak.TsCoverageReq request, InetSocketAddress address) throws SqlException {
    var select = (Statement.Select) SqlParser.parse(version, request.getQuery().getBase());
    Scan scan =
        ScanReader.read(select, table(request.getTable()).schema(), Statements.DEFAULT_ZONE, null);
    return Frames.protobuf(HEAP, MessageCode.TS_COVERAGE_REPLY, Plans.coverage(scan, address));
  }

  private Table table(ByteString name) {
    return database.named(name.toStringUtf8());
  }

  private Table table(List<Term> fields) {
    return table(((Term.Binary) fields.get(1)).value());
  }

  private static List<Term> fields(ByteBuf frame) {
    return items(Frames.terms(frame, MAX_INFLATED_BYTES).term());
  }

  private static List<Term> items(Term term) {
    return term instanceof Term.Tuple tuple ? tuple.items() : ((Term.Seq) term).items();
  }

  private static List<Value> values(Term cells) {
    return items(cells).stream().map(Cells::fromTerm).toList();
  }

  private static List<Value> values(List<Riak.TsCell> cells) {
    return cells.stream().map(Cells::fromProtobuf).toList();
  }
}
