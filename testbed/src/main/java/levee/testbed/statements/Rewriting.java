package levee.testbed.statements;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import levee.protocol.merge.Merger;
import levee.protocol.merge.SlicePlan;
import levee.protocol.result.ReplyWriter;
import levee.protocol.result.Results;
import levee.protocol.result.RowStream;
import levee.protocol.schema.Quantum;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.sql.Scan;
import levee.protocol.sql.Shape;
import levee.protocol.sql.SqlWriter;
import levee.protocol.wire.Encoding;
import levee.testbed.client.Reply;
import org.jspecify.annotations.Nullable;

/** A scan's rows as Levee's own statements get them, before any ORDER BY, LIMIT or OFFSET. */
record Rewriting(Oracle oracle, Scan scan) {
  List<List<Value>> rows() throws IOException {
    Shape shape = scan.shape();
    if (scan.isFilteredByLevee() || shape.kind() == Shape.Kind.ORDER_STATISTICS) {
      var unbuffered =
          new Shape(
              shape.kind(), shape.columns(), shape.groupBy(), List.of(), OptionalLong.empty(), 0);
      return merged(
          new SlicePlan(
              new Scan(
                  scan.schema(),
                  scan.series(),
                  scan.range(),
                  null,
                  scan.filters(),
                  unbuffered,
                  scan.select()),
              System.currentTimeMillis()));
    }
    if (shape.kind() != Shape.Kind.ROWS) {
      return oracle.rows(SqlWriter.select(scan, scan.range()));
    }
    List<List<Value>> rows = new ArrayList<>();
    for (TimeRange part : parts()) {
      rows.addAll(oracle.rows(SqlWriter.select(scan, part)));
    }
    return rows;
  }

  private List<List<Value>> merged(SlicePlan plan) throws IOException {
    var out = new ReplyWriter(scan.version(), Encoding.TTB);
    Merger merger = plan.merger(out, Long.MAX_VALUE);
    for (TimeRange part : parts()) {
      Reply reply = oracle.ask(Encoding.TTB, SqlWriter.select(plan.slice(), part));
      reply.requireSuccess();
      new RowStream(merger).accept(reply.frame());
      merger.endSlice();
    }
    merger.finish();
    return Results.read(out.finish().writeBytes(out.drain())).rows();
  }

  /** Two slices in the order of the key, if the range can be cut among the planted rows. */
  private List<@Nullable TimeRange> parts() {
    TimeRange range = scan.range();
    Quantum quantum = scan.schema().quantum();
    long cutMs = PlantedTable.INSTANTS_MS.get(2);
    List<@Nullable TimeRange> parts = new ArrayList<>();
    if (range == null || quantum == null || cutMs <= range.fromMs() || cutMs > range.toMs()) {
      parts.add(range);
    } else {
      parts.add(new TimeRange(range.fromMs(), cutMs - 1));
      parts.add(quantum.descending() ? 0 : 1, new TimeRange(cutMs, range.toMs()));
    }
    return parts;
  }
}
