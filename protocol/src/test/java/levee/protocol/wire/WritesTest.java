package levee.protocol.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufOutputStream;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.zip.DeflaterOutputStream;
import levee.protocol.pb.Riak;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.Value;
import levee.protocol.ttb.Tag;
import levee.protocol.ttb.Term;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class WritesTest {
  private static final ByteBufAllocator HEAP = new UnpooledByteBufAllocator(false, true);
  private static final Value WEIR = Value.text("weir");
  private static final Value SEVEN = new Value.Int(7);

  private record Row(List<Value> series, long timeMs, int valueBytes) {}

  @ParameterizedTest
  @ValueSource(strings = {"java-rows", "node-rows", "erlang-pb-rows", "erlang-ttb-rows"})
  void findsTheKeysInEachClientsPutsAndDeletes(String name) throws IOException {
    List<Row> puts = new ArrayList<>();
    List<Row> deletes = new ArrayList<>();
    for (Recording.Line line : Recording.named(name).requests()) {
      Request request = new RequestReader().read(line.frame());
      if (request instanceof Request.Put || request instanceof Request.Delete) {
        (request instanceof Request.Put ? puts : deletes).addAll(rows(line.frame(), 1, 0));
      }
    }
    assertThat(puts.get(0)).isEqualTo(new Row(List.of(WEIR), 1489449600000L, 34));
    assertThat(deletes.get(0)).isEqualTo(new Row(List.of(WEIR), 1489449602000L, 12));
  }

  @ParameterizedTest
  @EnumSource
  void sharesOneSeriesBetweenRowsUntilItChanges(Encoding encoding) {
    ByteBuf frame =
        put(
            encoding,
            List.of(
                List.of(new Value.Int(1), WEIR, SEVEN, new Value.Real(1)),
                List.of(new Value.Int(2), WEIR, SEVEN, Value.NULL),
                List.of(new Value.Int(3), Value.text("lock"), SEVEN, new Value.Bool(true))));
    List<Row> rows = rows(frame, 0, 2, 1);
    assertThat(Writes.read(frame).table()).isEqualTo("rivers");
    assertThat(rows)
        .containsExactly(
            new Row(List.of(SEVEN, WEIR), 1, 28),
            new Row(List.of(SEVEN, WEIR), 2, 20),
            new Row(List.of(SEVEN, Value.text("lock")), 3, 21));
    assertThat(rows.get(1).series()).isSameAs(rows.get(0).series());
  }

  @ParameterizedTest
  @EnumSource
  void findsEveryKeyAndAWideRowAmongRowsThatAreAlike(Encoding encoding) {
    List<List<Value>> cells = new ArrayList<>();
    List<Row> expected = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      Value series = Value.text((i == 5 ? "a" : "b") + " long station name " + (i == 9 ? 1 : 2));
      int width = i == 14 ? 500 : 10;
      cells.add(List.of(series, new Value.Int(i), Value.text("x".repeat(width))));
      expected.add(new Row(List.of(series), i, 21 + 8 + width));
    }
    assertThat(rows(put(encoding, cells), 1, 0)).isEqualTo(expected);
  }

  @ParameterizedTest
  @EnumSource
  void findsTheKeysOfRandomRowsWhereverTheyLie(Encoding encoding) {
    var random = new Random(1);
    List<Value> others =
        List.of(
            Value.NULL,
            SEVEN,
            new Value.Int(-70_000),
            new Value.Int(1L << 40),
            new Value.Real(2.5),
            new Value.Bool(true),
            WEIR,
            Value.text("x".repeat(200)));
    for (int put = 0; put < 300; put++) {
      int width = 3 + random.nextInt(4);
      int timeCell = random.nextInt(width);
      int seriesCell = (timeCell + 1 + random.nextInt(width - 1)) % width;
      String stem = "s".repeat(random.nextInt(150));
      Value[] row = new Value[width];
      List<List<Value>> cells = new ArrayList<>();
      List<Row> expected = new ArrayList<>();
      Value series = WEIR;
      long timeMs = 0;
      for (int i = 0; i < 30; i++) {
        for (int cell = 0; cell < width; cell++) {
          row[cell] =
              i == 0 || random.nextInt(8) == 0
                  ? others.get(random.nextInt(others.size()))
                  : row[cell];
        }
        series = i == 0 || random.nextInt(8) == 0 ? Value.text(stem + random.nextInt(12)) : series;
        timeMs =
            i == 0 || random.nextInt(8) == 0
                ? random.nextLong() >> random.nextInt(64)
                : timeMs ^ random.nextInt(1 << 20);
        row[seriesCell] = series;
        row[timeCell] = new Value.Int(timeMs);
        cells.add(List.of(row));
        expected.add(
            new Row(
                List.of(series),
                timeMs,
                cells.get(i).stream().mapToInt(WritesTest::valueBytes).sum()));
      }
      // In protobuf the width of a row like the last is not measured.
      boolean widths = encoding == Encoding.TTB;
      assertThat(
              rows(put(encoding, cells), timeCell, seriesCell).stream()
                  .map(r -> widths ? r : key(r)))
          .isEqualTo(expected.stream().map(r -> widths ? r : key(r)).toList());
    }
  }

  private static Row key(Row row) {
    return new Row(row.series(), row.timeMs(), 0);
  }

  private static int valueBytes(Value value) {
    if (value instanceof Value.Bytes text) {
      return text.value().size();
    }
    return value.equals(Value.NULL) ? 0 : value instanceof Value.Bool ? 1 : 8;
  }

  @ParameterizedTest
  @EnumSource
  void aPutThatIsCutAnywhereGivesItsFirstRowsOrAFault(Encoding encoding) {
    List<List<Value>> cells =
        LongStream.range(1L << 40, (1L << 40) + 6)
            .mapToObj(ms -> List.of(WEIR, new Value.Int(ms), new Value.Real(1), WEIR, SEVEN))
            .toList();
    ByteBuf whole = put(encoding, cells);
    List<Row> all = rows(whole, 1, 0);
    for (int end = Frames.HEADER_BYTES; end < whole.writerIndex(); end++) {
      List<Row> rows = new ArrayList<>();
      try {
        Writes.read(whole.slice(0, end))
            .forEachRow(
                new int[] {0}, 1, (series, ms, bytes) -> rows.add(new Row(series, ms, bytes)));
        assertThat(encoding).as("only protobuf can end between rows").isEqualTo(Encoding.PROTOBUF);
      } catch (MalformedFrameException expected) {
        // The rows before the cut may have been visited.
      }
      assertThat(rows).isEqualTo(all.subList(0, rows.size()));
    }
  }

  @ParameterizedTest
  @EnumSource
  void throwsAtARowWithNoKey(Encoding encoding) {
    assertThatThrownBy(() -> rows(put(encoding, List.of(List.of(WEIR))), 1, 0))
        .isInstanceOf(MalformedFrameException.class)
        .hasMessageContaining("too few cells");
    assertThatThrownBy(() -> rows(put(encoding, List.of(List.of(WEIR, WEIR))), 1, 0))
        .isInstanceOf(MalformedFrameException.class)
        .hasMessageContaining("integer");
  }

  @Test
  void aCompressedPutThatInflatesPastTheLimitGivesItsFirstRowsAndThenAFault() throws IOException {
    // The series alternate, so that each row is decoded.
    Value wide = Value.text("x".repeat(100_000));
    List<List<Value>> cells =
        LongStream.range(0, 700).mapToObj(i -> List.of(new Value.Int(i % 2), SEVEN, wide)).toList();
    ByteBuf term = put(Encoding.TTB, cells).skipBytes(Frames.HEADER_BYTES + 1);
    ByteBuf frame = HEAP.buffer().writeInt(0).writeByte(MessageCode.TTB).writeByte(Tag.VERSION);
    frame.writeByte(Tag.COMPRESSED).writeInt(term.readableBytes());
    try (var deflated = new DeflaterOutputStream(new ByteBufOutputStream(frame))) {
      term.readBytes(deflated, term.readableBytes());
    }
    List<Long> times = new ArrayList<>();
    assertThatThrownBy(
            () -> Writes.read(frame).forEachRow(new int[] {0}, 1, (s, ms, bytes) -> times.add(ms)))
        .isInstanceOf(MalformedFrameException.class);
    assertThat(times).hasSizeGreaterThan(160).containsOnly(7L);
  }

  @Test
  void givesNoTimeForATableWithNoQuantum() {
    assertThat(rows(put(Encoding.TTB, List.of(List.of(WEIR, SEVEN))), -1, 0))
        .containsExactly(new Row(List.of(WEIR), 0, 12));
  }

  private static List<Row> rows(ByteBuf frame, int timeCell, int... seriesCells) {
    List<Row> rows = new ArrayList<>();
    Writes.read(frame)
        .forEachRow(
            seriesCells, timeCell, (series, ms, bytes) -> rows.add(new Row(series, ms, bytes)));
    return rows;
  }

  private static ByteBuf put(Encoding encoding, List<List<Value>> rows) {
    ByteString table = ByteString.copyFromUtf8("rivers");
    if (encoding == Encoding.TTB) {
      List<Term> tuples =
          rows.stream()
              .<Term>map(row -> new Term.Tuple(row.stream().map(Cells::toTerm).toList()))
              .toList();
      return Frames.ttb(
          HEAP, t -> t.tuple(4).atom("tsputreq").binary(table).nil().term(new Term.Seq(tuples)));
    }
    Riak.TsPutReq.Builder put = Riak.TsPutReq.newBuilder().setTable(table);
    for (List<Value> row : rows) {
      Riak.TsRow.Builder cells = Riak.TsRow.newBuilder();
      row.forEach(cell -> cells.addCells(Cells.toProtobuf(cell, ColumnType.TIMESTAMP)));
      put.addRows(cells);
    }
    return Frames.protobuf(HEAP, MessageCode.TS_PUT, put.build());
  }
}
