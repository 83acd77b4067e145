package levee.proxy.size;

import static levee.proxy.size.Bench.DAY;
import static levee.proxy.size.Bench.NOW;
import static levee.proxy.size.Bench.YEAR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import levee.model.cost.Price;
import levee.model.ledger.Claim;
import levee.model.ledger.Priority;
import levee.protocol.pb.Riak;
import levee.protocol.schema.Value;
import levee.protocol.sql.Scan;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.ReplySummary;
import levee.proxy.plan.Prediction;
import levee.proxy.plan.Prediction.Basis;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** How estimates follow the data once something is known. */
class LearningTest {
  private static final long START = NOW - 5 * YEAR;
  private static final long END = START + 20 * DAY;
  private static final long FIVE_MINUTES = 300_000;

  private final Bench bench = new Bench(Bench.readings(7), 300_000_000);
  private final Scan known = bench.scan(START, END);

  private void countTwentyDays() {
    bench.node.add(START, END, FIVE_MINUTES);
    assertThat(bench.predict(known).rows()).isEqualTo(5760);
    bench.node.asked.clear();
  }

  private Prediction run(Scan scan, long rows) {
    Prediction prediction = bench.insist(scan);
    bench.predictor.observe(scan, prediction, Encoding.TTB, new ReplySummary(null, rows, 0));
    return prediction;
  }

  @Test
  void burstyRowsAreEstimatedCloselyAndNeverUnderpriced() {
    Random random = new Random(7);
    bench.node.add(START, START + YEAR, 3_600_000);
    for (int i = 0; i < 12; i++) {
      long from = START + random.nextLong(YEAR);
      long step = 1000L * (1 + random.nextInt(60));
      bench.node.add(from, from + step * (200 + random.nextInt(4000)), step);
    }
    for (int i = 0; i < 200; i++) {
      long from = START + random.nextLong(YEAR);
      long end = from + (long) Math.pow(10, 6 + 4 * random.nextDouble());
      long rows = bench.node.rows(from, end);

      Prediction prediction = run(bench.scan(from, end), rows);
      Prediction close =
          bench.await(
              bench.predictor.predictClosely(bench.scan(from, end), Encoding.TTB, bench.request()));

      assertThat(prediction.workload().rowsMatched()).isGreaterThanOrEqualTo(rows - 16);
      assertThat(Math.abs(close.rows() - rows)).isLessThanOrEqualTo(16 + rows / 20);
    }
  }

  @Test
  void aBurstInsideALongWindowIsNotProrated() {
    bench.node.add(START, END, DAY / 4);
    bench.node.add(START + 9 * DAY, START + 9 * DAY + 3_000_000, 1000);
    bench.insist(known);

    Prediction burst = bench.predict(bench.scan(START + 9 * DAY, START + 9 * DAY + 3_600_000));

    assertThat(burst.workload().rowsMatched()).isGreaterThanOrEqualTo(3000);
  }

  @Test
  void smallQueriesOnEvenRowsSoonNeedFewCounts() {
    countTwentyDays();
    Random random = new Random(3);
    for (int i = 0; i < 400; i++) {
      if (i == 200) {
        bench.node.asked.clear();
      }
      long from = START + random.nextLong(19 * DAY);
      run(bench.scan(from, from + DAY / 4), 72);
    }

    assertThat(bench.node.asked.size()).isLessThan(10);
  }

  @Test
  void aTinyUnknownRangeIsPricedAsPlausibleAndLearnedFromItsReply() {
    countTwentyDays();
    Scan tiny = bench.scan(END + DAY, END + DAY + 600_000);

    Prediction first = run(tiny, 2);

    assertThat(first.basis()).isEqualTo(Basis.PLAUSIBLE);
    assertThat(first.workload().rowsMatched()).isGreaterThanOrEqualTo(600);
    assertThat(bench.predict(tiny).workload().rowsMatched()).isEqualTo(2);
    assertThat(bench.node.asked).isEmpty();
  }

  @Test
  void aLiveDashboardSeldomPaysForACount() {
    bench.node.add(NOW - 3_600_000, NOW + 700_000, 20);
    int queriesThatCounted = 0;
    for (int i = 0; i < 120; i++) {
      bench.node.asked.clear();
      long nowMs = bench.nowMs();
      Prediction prediction = run(bench.scan(nowMs - FIVE_MINUTES, nowMs), 15_000);
      assertThat(prediction.rows()).isCloseTo(15_000, withinPercentage(5));
      assertThat(prediction.workload().rowsMatched()).isGreaterThanOrEqualTo(14_900);
      queriesThatCounted += bench.node.asked.isEmpty() ? 0 : 1;
      bench.skip(Duration.ofSeconds(5));
    }

    assertThat(queriesThatCounted).isLessThan(30);
  }

  @Test
  void aCountOfTheFutureIsNotBelievedOnceThatTimeHasCome() {
    Scan tomorrow = bench.scan(NOW + DAY, NOW + 2 * DAY);
    assertThat(bench.predict(tomorrow).rows()).isZero();

    bench.node.add(NOW + DAY, NOW + 2 * DAY, 1000);
    bench.skip(Duration.ofDays(3));

    assertThat(bench.predictor.guess(tomorrow, Encoding.TTB).basis()).isEqualTo(Basis.COUNTING);
    assertThat(bench.insist(tomorrow).price().bytes()).isGreaterThan(bench.ceilingBytes());
  }

  @Test
  void rowsWrittenBehindLeveesBackAreFoundOnceTheCountHasAged() {
    countTwentyDays();
    bench.node.add(START, END, 100_000);

    bench.skip(Duration.ofHours(25));

    assertThat(bench.insist(known).rows()).isEqualTo(3 * 5760);
  }

  @Test
  void aRefusalEndsWhenTheRowsHaveExpired() {
    bench.node.add(START, END, 10_000);
    assertThat(bench.insist(known).basis()).isEqualTo(Basis.AT_LEAST);

    bench.node.clear();
    bench.skip(Duration.ofHours(25));

    assertThat(bench.insist(known).rows()).isZero();
  }

  @Test
  void repliesThatAgreeKeepACountFresh() {
    countTwentyDays();
    for (int i = 0; i < 10; i++) {
      bench.skip(Duration.ofHours(7));
      run(known, 5760);
    }

    assertThat(bench.node.asked).isEmpty();
  }

  @Test
  void aStaleCountAnswersWhenThereIsNoTimeForANewOne() {
    Scan years = bench.scan(START - 10 * YEAR, START);
    bench.insist(years);
    bench.skip(Duration.ofHours(1));
    bench.node.asked.clear();

    assertThat(bench.predict(years).basis()).isEqualTo(Basis.COUNTED);
    assertThat(bench.node.asked).isNotEmpty();
  }

  @Test
  void onlyAQueryThatWasSmallStopsWaitingForItsRecountAtHalfTime() {
    countTwentyDays();
    bench.skip(Duration.ofDays(2));
    Claim other = new Claim(new Price(1, 0, 0, 0), "other", Priority.NORMAL, 0.9, 0, 0);
    IntStream.range(0, 18).forEach(place -> bench.admission.charge(other, 0));

    long startMs = bench.nowMs();
    assertThat(bench.predict(bench.scan(START, START + DAY / 24)).basis()).isEqualTo(Basis.COUNTED);
    assertThat(bench.nowMs() - startMs).isEqualTo(1000);

    assertThat(bench.predict(known).basis()).isEqualTo(Basis.COUNTED);
    assertThat(bench.nowMs() - startMs).isEqualTo(3000);
  }

  @Test
  void aSurprisingReplyCausesARecount() {
    countTwentyDays();
    bench.node.add(START, END, 100_000);

    run(known, 3 * 5760);

    assertThat(bench.insist(known).rows()).isEqualTo(3 * 5760);
    assertThat(bench.node.asked).isNotEmpty();
  }

  @Test
  void aFilteredOrLimitedReplyIsNotTakenForACount() {
    countTwentyDays();

    run(bench.scan("*", START, END, "AND level > 5.0"), 0);
    run(bench.scan("*", START, END, "LIMIT 10"), 10);
    run(bench.scan("COUNT(*)", START, END, ""), 1);
    bench.node.asked.clear();

    assertThat(bench.predict(known).rows()).isEqualTo(5760);
    assertThat(bench.node.asked).isEmpty();
  }

  @Test
  void aFilterIsDiscountedOnlyWhereItHasBeenCounted() {
    bench.node.add(START, START + 2 * YEAR, FIVE_MINUTES);
    bench.node.floodMs = START + YEAR - DAY;

    Prediction calm = bench.insist(bench.scan("*", START, START + YEAR, "AND level > 5.0"));
    Prediction flood =
        bench.insist(bench.scan("*", START + YEAR, START + 2 * YEAR, "AND level > 5.0"));

    assertThat(calm.rows()).isEqualTo(288);
    assertThat(calm.price().bytes()).isLessThan(bench.ceilingBytes() / 4);
    assertThat(flood.basis()).isEqualTo(Basis.AT_LEAST);
    assertThat(bench.insist(bench.scan(START, START + YEAR)).price().bytes())
        .isGreaterThan(bench.ceilingBytes());
  }

  @ParameterizedTest
  @EnumSource
  void putsRaiseTheEstimate(Encoding encoding) {
    countTwentyDays();

    put(encoding, START + 1, 100);
    assertThat(bench.predict(known).workload().rowsMatched()).isBetween(5860L, 6100L);
    assertThat(bench.node.asked).isEmpty();

    put(encoding, START + DAY + 1, 3000);
    assertThat(bench.insist(known).workload().rowsMatched()).isGreaterThanOrEqualTo(8860);
  }

  @Test
  void overwritesAreNotCountedForEver() {
    countTwentyDays();

    for (int i = 0; i < 200; i++) {
      put(Encoding.TTB, START + 1, 100);
    }

    assertThat(bench.insist(known).workload().rowsMatched()).isEqualTo(5860);
  }

  @Test
  void insertsAndDeletesChangeTheEstimate() {
    countTwentyDays();

    bench.predictor.onInsert(bench.node.schema, List.of(row(START + 1), row(START + 2)));
    assertThat(bench.predict(known).rows()).isEqualTo(5762);

    bench.node.clear();
    for (long time = START; time < END; time += FIVE_MINUTES) {
      bench.predictor.onDelete(bench.node.schema, row(time).subList(0, 2));
    }
    assertThat(bench.insist(known).rows()).isZero();
  }

  @Test
  void aGarbledPutIsIgnored() {
    countTwentyDays();
    ByteBuf garbage = Unpooled.buffer().writeInt(3).writeByte(MessageCode.TS_PUT).writeShort(-1);

    bench.predictor.onWrite(garbage, table -> bench.node.schema);

    assertThat(bench.predict(known).rows()).isEqualTo(5760);
  }

  @Test
  void widthIsLearnedFromASampleWithNullsAsNothing() {
    bench.node.note = "x".repeat(5000);
    bench.node.add(START, END, FIVE_MINUTES);

    assertThat(bench.insist(known).workload().rowBytes()).isEqualTo(1 + 8 + 8 + 8 + 5000);
    assertThat(bench.insist(bench.scan("level", START, END, "")).workload().returnedRowBytes())
        .isEqualTo(8);
  }

  @Test
  void groupsAreAsManyAsRowsUnlessKeyTypeOrSampleShowFewer() {
    countTwentyDays();

    assertThat(groups("station")).isEqualTo(1);
    assertThat(groups("ok")).isEqualTo(3);
    assertThat(groups("note")).isLessThan(120);
    assertThat(groups("b")).isEqualTo(5760);
    assertThat(groups("note, time")).isGreaterThan(5700);
  }

  @Test
  void aTableCreatedAgainWithOtherColumnsIsForgotten() {
    countTwentyDays();
    Bench other = new Bench(Bench.readings(30), 300_000_000);

    assertThat(bench.predictor.guess(other.scan(START, END), Encoding.TTB).basis())
        .isEqualTo(Basis.COUNTING);
    assertThat(bench.predictor.index().seriesCount()).isEqualTo(1);
  }

  private long groups(String by) {
    return bench
        .predict(bench.scan("COUNT(*)", START, END, "GROUP BY " + by))
        .workload()
        .rowsReturned();
  }

  private static List<Value> row(long timeMs) {
    return List.of(Value.text("s"), new Value.Int(timeMs), Value.NULL);
  }

  /** Stores rows a second apart, and shows the predictor their put. */
  private void put(Encoding encoding, long fromMs, int rows) {
    long[] times = LongStream.range(0, rows).map(i -> fromMs + i * 1000).toArray();
    bench.node.add(LongStream.of(times));
    ByteBuf frame = encoding == Encoding.TTB ? ttbPut(times) : protobufPut(times);
    bench.predictor.onWrite(frame, table -> table.equals("t") ? bench.node.schema : null);
    frame.release();
  }

  private static ByteBuf ttbPut(long[] times) {
    return Frames.ttb(
        ByteBufAllocator.DEFAULT,
        terms -> {
          terms
              .tuple(4)
              .atom("tsputreq")
              .binary(ByteString.copyFromUtf8("t"))
              .nil()
              .list(times.length);
          for (long time : times) {
            terms.tuple(3).binary(ByteString.copyFromUtf8("s")).integer(time).nil();
          }
          terms.nil();
        });
  }

  private static ByteBuf protobufPut(long[] times) {
    var put = Riak.TsPutReq.newBuilder().setTable(ByteString.copyFromUtf8("t"));
    for (long time : times) {
      put.addRows(
          Riak.TsRow.newBuilder()
              .addCells(Riak.TsCell.newBuilder().setVarcharValue(ByteString.copyFromUtf8("s")))
              .addCells(Riak.TsCell.newBuilder().setTimestampValue(time)));
    }
    return Frames.protobuf(ByteBufAllocator.DEFAULT, MessageCode.TS_PUT, put.build());
  }
}
