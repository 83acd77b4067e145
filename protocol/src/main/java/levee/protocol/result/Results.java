package levee.protocol.result;

import com.google.protobuf.InvalidProtocolBufferException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.ArrayList;
import java.util.List;
import levee.protocol.pb.Riak;
import levee.protocol.schema.Column;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.Value;
import levee.protocol.ttb.TermException;
import levee.protocol.ttb.TermReader;
import levee.protocol.ttb.TermWriter;
import levee.protocol.wire.Cells;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MalformedFrameException;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.TtbRecords;

/** Whole reply frames to and from {@link Result}. */
public final class Results {
  private Results() {}

  /**
   * Reads the reply to a query or a get, in either encoding.
   *
   * @throws MalformedFrameException if the frame is anything else, an error included
   */
  public static Result read(ByteBuf frame) {
    int code = Frames.code(frame);
    try {
      return switch (code) {
        // Riak never compresses a reply.
        case MessageCode.TTB -> read(Frames.terms(frame, 0));
        case MessageCode.TS_QUERY_REPLY, MessageCode.TS_GET_REPLY ->
            read(Riak.TsRowsResp.parseFrom(Frames.body(frame)));
        default -> throw new MalformedFrameException("unexpected reply code " + code);
      };
    } catch (TermException | InvalidProtocolBufferException e) {
      throw new MalformedFrameException(e);
    }
  }

  private static Result read(Riak.TsRowsResp reply) {
    return new Result(
        Heading.fromProtobuf(reply.getColumnsList()).columns(),
        reply.getRowsList().stream()
            .map(row -> row.getCellsList().stream().map(Cells::fromProtobuf).toList())
            .toList());
  }

  private static Result read(TermReader terms) {
    if (terms.takeAtom(TtbRecords.QUERY_REPLY)) {
      return Result.EMPTY;
    }
    if (terms.tuple() != 2
        || !(terms.takeAtom(TtbRecords.QUERY_REPLY) || terms.takeAtom(TtbRecords.GET_REPLY))
        || terms.tuple() != 3) {
      throw new TermException("the reply is not a result");
    }
    List<Column> columns = Heading.read(terms).columns();
    List<List<Value>> rows = new ArrayList<>();
    for (int left = terms.list(); left > 0; left--) {
      rows.add(readRow(terms));
    }
    return new Result(columns, rows);
  }

  private static List<Value> readRow(TermReader terms) {
    List<Value> row = new ArrayList<>();
    for (int left = terms.tuple(); left > 0; left--) {
      row.add(Cells.fromTerm(terms.term()));
    }
    return row;
  }

  /** The reply to a query. */
  public static ByteBuf write(
      ByteBufAllocator allocator, RiakVersion version, Encoding encoding, Result result) {
    return encoding == Encoding.TTB
        ? ttb(allocator, version, TtbRecords.QUERY_REPLY, result)
        : Frames.protobuf(
            allocator,
            MessageCode.TS_QUERY_REPLY,
            protobuf(result).mergeFrom(queryReplyEnd(version)).build());
  }

  /** The fields after the rows. Unlike 1.5.2, 3.0 writes a field that has its default value. */
  static Riak.TsRowsResp queryReplyEnd(RiakVersion version) {
    return version == RiakVersion.TS_1_5
        ? Riak.TsRowsResp.getDefaultInstance()
        : Riak.TsRowsResp.newBuilder().setDone(true).build();
  }

  /** The reply to a get. */
  public static ByteBuf writeGet(
      ByteBufAllocator allocator, RiakVersion version, Encoding encoding, Result result) {
    return encoding == Encoding.TTB
        ? ttb(allocator, version, TtbRecords.GET_REPLY, result)
        : Frames.protobuf(allocator, MessageCode.TS_GET_REPLY, protobuf(result).build());
  }

  private static List<Column> columnsSent(Result result) {
    return result.rows().isEmpty() ? List.of() : result.columns();
  }

  private static ByteBuf ttb(
      ByteBufAllocator allocator, RiakVersion version, String record, Result result) {
    return Frames.ttb(
        allocator,
        frame -> {
          TermWriter terms = frame.spelledAs(version);
          Heading.of(columnsSent(result)).write(terms.tuple(2).atom(record).tuple(3));
          terms.list(result.rows().size());
          result.rows().forEach(row -> writeRow(terms, row));
          terms.nil();
        });
  }

  private static Riak.TsRowsResp.Builder protobuf(Result result) {
    List<Column> columns = columnsSent(result);
    Riak.TsRowsResp.Builder reply = Heading.of(columns).toProtobuf();
    for (List<Value> row : result.rows()) {
      Riak.TsRow.Builder cells = Riak.TsRow.newBuilder();
      for (int i = 0; i < row.size(); i++) {
        cells.addCells(Cells.toProtobuf(row.get(i), columns.get(i).type()));
      }
      reply.addRows(cells);
    }
    return reply;
  }

  private static void writeRow(TermWriter terms, List<Value> row) {
    terms.tuple(row.size());
    row.forEach(cell -> terms.term(Cells.toTerm(cell)));
  }
}
