package levee.testbed.slicing;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;
import static levee.testbed.client.FrameSocket.HEAP;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import levee.protocol.result.Result;
import levee.protocol.result.Results;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MessageCode;
import levee.testbed.client.Reply;
import levee.testbed.measure.GeneratedSeries;
import levee.testbed.measure.GeneratedTable;

/**
 * Makes queries of one series, in protobuf unless it says otherwise. The rows are encoded once, so
 * checking a reply only compares bytes, and takes no CPU from the node that is being timed.
 */
final class Queries {
  private static final int QUALITY_CELL = 6;

  private final GeneratedSeries series;
  private final ByteBuf heading;
  private final ByteBuf encodedRows;
  private final int[] rowOffsets;
  private final Random random = new Random(1);
  private final Set<TimeRange> drawn = new HashSet<>();

  Queries(GeneratedSeries series) {
    this.series = series;
    int headingBytes = 2 * body(0).readableBytes() - body(0, 0).readableBytes();
    heading = body(0).readSlice(headingBytes);
    rowOffsets = new int[series.count() + 1];
    var all = new ByteArrayOutputStream();
    for (int row = 0; row < series.count(); row++) {
      all.writeBytes(ByteBufUtil.getBytes(body(row).skipBytes(headingBytes)));
      rowOffsets[row + 1] = all.size();
    }
    encodedRows = Unpooled.wrappedBuffer(all.toByteArray());
  }

  private ByteBuf body(int... indexes) {
    var rows = IntStream.of(indexes).mapToObj(series::row).toList();
    return Results.write(
            HEAP, RiakVersion.TS_1_5, Encoding.PROTOBUF, new Result(series.table().columns(), rows))
        .skipBytes(Frames.HEADER_BYTES);
  }

  Query all() {
    return rows(0, series.count());
  }

  /** Checking this one decodes the reply. */
  Query firstRowsInTtb(int rows) {
    TimeRange range = series.firstRows(rows);
    return new Query(
        Encoding.TTB,
        series.select("*", range),
        rows,
        answer -> Results.read(answer.frame()).rows().equals(series.rows(range)));
  }

  Query rows(int firstRow, int rows) {
    int from = rowOffsets[firstRow];
    ByteBuf expected = encodedRows.slice(from, rowOffsets[firstRow + rows] - from);
    return new Query(
        Encoding.PROTOBUF,
        series.select("*", series.range(firstRow, rows)),
        rows,
        answer -> holds(answer, expected));
  }

  private boolean holds(Reply answer, ByteBuf expectedRows) {
    ByteBuf body = answer.frame().slice().skipBytes(Frames.HEADER_BYTES);
    return answer.code() == MessageCode.TS_QUERY_REPLY
        && body.readableBytes() >= heading.readableBytes()
        && body.readSlice(heading.readableBytes()).equals(heading)
        && body.equals(expectedRows);
  }

  /** No range is drawn twice, so Levee cannot answer two of these with one execution. */
  synchronized Query drawDistinct(int mostRows) {
    while (true) {
      int rows = 1 + random.nextInt(mostRows);
      int firstRow = random.nextInt(series.count() - rows + 1);
      if (drawn.add(series.range(firstRow, rows))) {
        return rows(firstRow, rows);
      }
    }
  }

  /** Whole quanta, from a random one on. */
  Query drawQuanta(int quanta) {
    int rowsEach = (int) Duration.ofDays(series.table().quantumDays()).dividedBy(series.step());
    int first = random.nextInt(series.count() / rowsEach - quanta + 1);
    return rows(first * rowsEach, quanta * rowsEach);
  }

  /** Of a river's first rows. Riak's order of groups is arbitrary. */
  Query groupedByQuality(int rows) {
    TimeRange range = series.firstRows(rows);
    Set<List<Value>> groups =
        series.rows(range).stream()
            .collect(groupingBy(row -> row.get(QUALITY_CELL)))
            .values()
            .stream()
            .map(Queries::summary)
            .collect(toSet());
    return new Query(
        Encoding.PROTOBUF,
        series.select("quality, COUNT(*), MAX(level)", range) + " GROUP BY quality",
        rows,
        answer ->
            answer.rows() == groups.size()
                && Set.copyOf(Results.read(answer.frame()).rows()).equals(groups));
  }

  private static List<Value> summary(List<List<Value>> group) {
    return List.of(
        group.get(0).get(QUALITY_CELL),
        new Value.Int(group.size()),
        new Value.Real(group.stream().mapToDouble(GeneratedTable::level).max().orElseThrow()));
  }
}
