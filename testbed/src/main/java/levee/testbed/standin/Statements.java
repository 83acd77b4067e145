package levee.testbed.standin;

import static levee.protocol.schema.ColumnType.VARCHAR;
import static levee.testbed.client.FrameSocket.HEAP;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;
import levee.protocol.result.Result;
import levee.protocol.result.Results;
import levee.protocol.schema.Column;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.Value;
import levee.protocol.sql.LongInserts;
import levee.protocol.sql.Scan;
import levee.protocol.sql.ScanReader;
import levee.protocol.sql.SqlException;
import levee.protocol.sql.SqlParser;
import levee.protocol.sql.Statement;
import levee.protocol.sql.WriteReader;
import levee.protocol.wire.Cover;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.Request;
import levee.protocol.wire.RiakError;
import levee.testbed.standin.store.Database;
import levee.testbed.standin.store.Rejection;
import levee.testbed.standin.store.Table;
import org.jspecify.annotations.Nullable;

/** Answers one connection's SQL. */
final class Statements {
  static final ZoneOffset DEFAULT_ZONE = ZoneOffset.UTC;

  private final RiakVersion version;
  private final Database database;
  private final QueryWorkers workers;
  private final Mailbox mailbox;

  Statements(Machine machine, QueryWorkers workers, Mailbox mailbox) {
    this.version = machine.settings().version();
    this.database = machine.database();
    this.workers = workers;
    this.mailbox = mailbox;
  }

  ByteBuf answer(Request.Query sent) throws SqlException, InterruptedException {
    Request.Query query = sent.spelledFor(version);
    workers.parse(query.sql().size(), mailbox);
    Statement statement = SqlParser.parse(version, query.sql());
    if (query.encoding() == Encoding.PROTOBUF && statement.crashesProtobuf()) {
      throw new IllegalArgumentException("the answer cannot be written in protobuf");
    }
    Result result = execute(statement, query);
    if (statement instanceof Statement.CreateTable && query.encoding() == Encoding.TTB) {
      return Frames.ttb(HEAP, terms -> terms.atom("tsqueryresp"));
    }
    if (query.encoding() == Encoding.PROTOBUF && !suitsProtobuf(result)) {
      throw new IllegalArgumentException("the result cannot be written in protobuf");
    }
    return Results.write(HEAP, version, query.encoding(), result);
  }

  /** Riak TS 3.0's protobuf has no BLOB, and each cell must be of its column's type. */
  private boolean suitsProtobuf(Result result) {
    if (version == RiakVersion.TS_1_5 || result.rows().isEmpty()) {
      return true;
    }
    List<Value> row = result.rows().get(0);
    return hasColumnForEachCell(result)
        && IntStream.range(0, row.size())
            .allMatch(
                i -> {
                  ColumnType type = result.columns().get(i).type();
                  return type != ColumnType.BLOB
                      && (row.get(i) instanceof Value.Null || type.holds(row.get(i)));
                });
  }

  private static boolean hasColumnForEachCell(Result result) {
    return result.rows().isEmpty() || result.rows().get(0).size() == result.columns().size();
  }

  /** Over HTTP. A SELECT takes the memory that it would in protobuf, and keeps its columns. */
  Result answerInJson(Statement statement, ByteString sql)
      throws SqlException, InterruptedException {
    workers.parse(sql.size(), mailbox);
    Result result = execute(statement, new Request.Query(Encoding.PROTOBUF, sql, null));
    if (!hasColumnForEachCell(result)) {
      throw new Rejection(RiakError.GENERAL, "the result cannot be written in JSON");
    }
    return statement instanceof Statement.Select select && result.rows().isEmpty()
        ? new Result(scan(select, null).shape().columns(), result.rows())
        : result;
  }

  private Result execute(Statement statement, Request.Query query)
      throws SqlException, InterruptedException {
    if (statement instanceof Statement.Select select) {
      return workers.run(scan(select, query.cover()), query.encoding(), mailbox);
    } else if (statement instanceof Statement.Explain explain) {
      return Plans.explain(scan(explain.select(), null));
    } else if (statement instanceof Statement.Describe describe) {
      TableSchema schema = database.named(describe.table()).schema();
      return new Result(TableSchema.describeColumns(), schema.describe());
    } else if (statement instanceof Statement.ShowTables) {
      return new Result(
          List.of(new Column("Table", VARCHAR), new Column("Status", VARCHAR)),
          database.names().stream()
              .map(name -> List.of(Value.text(name), Value.text("Active")))
              .toList());
    } else if (statement instanceof Statement.CreateTable create) {
      database.create(create.schema());
    } else if (statement instanceof Statement.AlterTable alter) {
      var unused = database.queried(alter.table());
    } else if (statement instanceof Statement.Insert insert) {
      Table table = database.queried(insert.table());
      if (insert.rows().isEmpty()) {
        LongInserts.forEachBatch(version, query.sql(), table.schema(), DEFAULT_ZONE, table::put);
      } else {
        table.put(WriteReader.rows(insert, table.schema(), DEFAULT_ZONE));
      }
    } else if (statement instanceof Statement.Delete delete) {
      Table table = database.queried(delete.table());
      table.delete(WriteReader.key(delete, table.schema(), DEFAULT_ZONE));
    } else if (statement instanceof Statement.Other other) {
      throw new Rejection(other.riakCode(), other.reason());
    } else {
      throw new Rejection(RiakError.SUBMIT, "the simulated node does not run this statement");
    }
    return Result.EMPTY;
  }

  private Scan scan(Statement.Select select, @Nullable Cover cover) throws SqlException {
    TableSchema schema = database.queried(select.table()).schema();
    if (cover != null) {
      Plans.verify(cover);
      return ScanReader.read(select, schema, DEFAULT_ZONE, cover.range());
    }
    Scan scan = ScanReader.read(select, schema, DEFAULT_ZONE, null);
    long span = Plans.span(scan);
    if (span >= Plans.MAX_SPAN) {
      throw new Rejection(
          RiakError.TOO_MANY_QUANTA,
          "Query spans too many quanta (" + span + ", max " + Plans.MAX_SPAN + ")");
    }
    return scan;
  }
}
