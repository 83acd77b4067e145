package levee.proxy.size;

import static levee.proxy.size.Bench.DAY;
import static levee.proxy.size.Bench.NOW;
import static levee.proxy.size.Bench.YEAR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import levee.model.ledger.Headroom;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.Scan;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.RiakError;
import levee.proxy.cluster.RiakException;
import levee.proxy.plan.Prediction;
import levee.proxy.plan.Prediction.Basis;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What happens when nothing is known yet. */
class FirstQueryTest {
  private static final long START = NOW - 12 * YEAR;
  private static final long FIVE_MINUTES = 300_000;

  private final Bench bench = new Bench(Bench.readings(7), 300_000_000);

  @Test
  void sevenYearsAreRefusedAtOnceThoughBothEndsAreEmpty() {
    bench.node.add(START + 3 * YEAR, START + 6 * YEAR, FIVE_MINUTES);
    Scan scan = bench.scan(START, START + 7 * YEAR);

    Prediction prediction = bench.predict(scan);

    assertThat(prediction.basis()).isEqualTo(Basis.AT_LEAST);
    assertThat(prediction.price().bytes()).isGreaterThan(bench.ceilingBytes());
    assertThat(prediction.rows()).isCloseTo(315_360, withinPercentage(5));
    assertThat(bench.node.rowsMatched).isLessThan(10_000);

    int asked = bench.node.asked.size();
    assertThat(bench.predict(scan).basis()).isEqualTo(Basis.AT_LEAST);
    bench.runFor(Duration.ofSeconds(1));
    assertThat(bench.node.asked).hasSize(asked);
  }

  @Test
  void theRangeSuggestedInARefusalFits() {
    bench.node.add(START, START + 3 * YEAR, FIVE_MINUTES);
    Scan scan = bench.scan(START, START + 3 * YEAR);
    bench.predict(scan);

    TimeRange fits = bench.predictor.fitting(scan, Encoding.TTB, bench.ceilingBytes());

    assertThat(fits).isNotNull();
    assertThat(fits.fromMs()).isEqualTo(START);
    assertThat(bench.insist(scan.over(fits)).price().bytes())
        .isBetween(bench.ceilingBytes() / 2, bench.ceilingBytes());
  }

  @Test
  void oneDayIsCountedExactlyAndThenKnown() {
    bench.node.add(START, START + YEAR, FIVE_MINUTES);
    Scan day = bench.scan(START + 9 * DAY, START + 10 * DAY);

    Prediction prediction = bench.predict(day);

    assertThat(prediction.basis()).isEqualTo(Basis.COUNTED);
    assertThat(prediction.rows()).isEqualTo(288);
    assertThat(bench.node.asked).hasSizeLessThan(10);
    assertThat(bench.predictor.predict(day, Encoding.TTB, bench.request())).isDone();
  }

  @Test
  void tenYearsOfDailyReadingsAreAnsweredAfterOneRetry() {
    Bench daily = new Bench(Bench.readings(90), 300_000_000);
    daily.node.add(START, START + 10 * YEAR, DAY);
    Scan scan = daily.scan(START, START + 10 * YEAR);

    daily.predict(scan);
    Prediction second = daily.predict(scan);

    assertThat(second.basis()).isEqualTo(Basis.COUNTED);
    assertThat(second.rows()).isEqualTo(3650);
  }

  @ParameterizedTest(name = "{0} rows {1} ms apart, a quantum of {2} days, {3} MB free")
  @CsvSource({
    "259200, 1000, 30, 150",
    "259200, 10000, 30, 300",
    "40000, 1000, 90, 150",
    "200000, 1000, 1, 150",
    "60000, 2650, 7, 150"
  })
  void aBurstAfterYearsOfNothingNeverGetsACountAboveItsPrice(
      long rows, long stepMs, int quantumDays, long megabytes) {
    Bench bursty = new Bench(Bench.readings(quantumDays), megabytes * 1_000_000);
    long burstMs = START + 500 * DAY + 12_345_000;
    bursty.node.add(burstMs, burstMs + rows * stepMs, stepMs);

    Prediction prediction = bursty.insist(bursty.scan(START, START + 2 * YEAR));

    assertThat(prediction.basis()).isIn(Basis.AT_LEAST, Basis.COUNTED);
    assertThat(prediction.price().bytes()).isGreaterThan(bursty.ceilingBytes());
    assertThat(bursty.underpriced).isZero();
    assertThat(bursty.dearestBytes).isLessThanOrEqualTo(bursty.ceilingBytes());
  }

  @ParameterizedTest(name = "{0} MB free")
  @CsvSource({"150", "220", "300", "600", "1100"})
  void aBurstEveryDayDoesNotSlipBetweenTheTeeth(long megabytes) {
    Bench bursty = new Bench(Bench.readings(30), megabytes * 1_000_000);
    bursty.node.add(
        LongStream.range(0, 40)
            .flatMap(day -> LongStream.range(0, 7200).map(i -> START + day * DAY + i * 1000)));

    Prediction prediction = bursty.insist(bursty.scan(START - 30 * DAY, START + 70 * DAY));

    assertThat(prediction.price().bytes()).isGreaterThan(bursty.ceilingBytes());
    assertThat(bursty.dearestBytes).isLessThanOrEqualTo(bursty.ceilingBytes());
  }

  @Test
  void aTableDenserThanPlausibleIsFoundOutByASampleFirst() {
    bench.node.add(START, START + 400_000, 1);

    Prediction prediction = bench.insist(bench.scan(START, START + 400_000));

    assertThat(prediction.basis()).isEqualTo(Basis.AT_LEAST);
    assertThat(bench.dearestBytes).isLessThanOrEqualTo(bench.ceilingBytes());
  }

  @Test
  void aConfiguredDensityMakesWindowsLonger() {
    Bench sparse =
        new Bench(
            Bench.readings(90), 300_000_000, Map.of("plausible_per_second_by_table", "t=0.001"));
    sparse.node.add(START, START + 10 * YEAR, DAY);

    assertThat(sparse.predict(sparse.scan(START, START + 10 * YEAR)).rows()).isEqualTo(3650);
    assertThat(sparse.node.asked).hasSizeLessThan(30);
  }

  @Test
  void rowsAtBothEndsOfALongGapAreNotTakenForAFullRange() {
    bench.node.add(START, START + 30 * DAY, FIVE_MINUTES);
    bench.node.add(START + 2 * YEAR, START + 2 * YEAR + 30 * DAY, FIVE_MINUTES);

    Prediction prediction = bench.insist(bench.scan(START, START + 2 * YEAR + 30 * DAY));

    assertThat(prediction.basis()).isEqualTo(Basis.COUNTED);
    assertThat(prediction.rows()).isEqualTo(60 * 288);
  }

  @Test
  void aRangeThatEndsInTheNextCenturyIsAnswered() {
    bench.node.add(NOW - 10 * DAY, NOW, FIVE_MINUTES);

    Prediction prediction = bench.insist(bench.scan(NOW - 10 * DAY, NOW + 75 * YEAR));

    assertThat(prediction.basis()).isEqualTo(Basis.COUNTED);
    assertThat(prediction.rows()).isCloseTo(2880, withinPercentage(1));
  }

  @Test
  void waitersShareOneCount() {
    bench.node.add(START, START + 20 * DAY, FIVE_MINUTES);
    Scan scan = bench.scan(START, START + 20 * DAY);

    List<CompletableFuture<Prediction>> waiters =
        Stream.generate(() -> bench.predictor.predict(scan, Encoding.TTB, bench.request()))
            .limit(50)
            .toList();

    assertThat(waiters).allSatisfy(each -> assertThat(bench.await(each).rows()).isEqualTo(5760));
    assertThat(bench.node.rowsMatched).isLessThan(5760 + 500);
  }

  @Test
  void countingGoesOnAfterTheDeadlineButNotForEver() {
    assertThat(bench.predict(bench.scan(START, START + 11 * YEAR)).basis())
        .isEqualTo(Basis.COUNTING);
    bench.runFor(Duration.ofSeconds(10));
    assertThat(
            bench.predictor.predict(
                bench.scan(START, START + 11 * YEAR), Encoding.TTB, bench.request()))
        .isDone();

    bench.admission.onHeadroom(0, new Headroom.Unknown("down"));
    bench.predict(bench.scan(0, START));
    bench.runFor(Duration.ofSeconds(31));
    int asked = bench.node.asked.size();
    bench.runFor(Duration.ofSeconds(5));
    assertThat(bench.node.asked).hasSize(asked);
    assertThat(bench.predictor.guess(bench.scan(0, START), Encoding.TTB).basis())
        .isEqualTo(Basis.COUNTING);
  }

  @Test
  void aSmallQueryIsCountedWhileHeadroomIsUnknown() {
    bench.admission.onHeadroom(0, new Headroom.Unknown("down"));
    bench.node.add(START, START + YEAR, FIVE_MINUTES);

    assertThat(bench.predict(bench.scan(START, START + 2 * DAY)).rows()).isEqualTo(576);
    assertThat(bench.predict(bench.scan(START, START + YEAR)).basis()).isEqualTo(Basis.AT_LEAST);
  }

  @Test
  void windowsAreHalvedUntilRiakTakesThem() {
    Bench daily = new Bench(Bench.readings(1), 300_000_000);
    daily.node.add(START, START + 100 * DAY, DAY);
    daily.node.fault = scan -> scan.quanta() > 3 ? riak(RiakError.TOO_MANY_QUANTA) : null;

    assertThat(daily.predict(daily.scan(START, START + 100 * DAY)).rows()).isEqualTo(100);
  }

  @Test
  void plainWindowsDoIfSamplesAreRejected() {
    bench.node.add(START, START + 20 * DAY, FIVE_MINUTES);
    bench.node.fault = scan -> scan.filtered() ? riak(RiakError.SUBMIT) : null;

    assertThat(bench.predict(bench.scan(START, START + 20 * DAY)).rows()).isEqualTo(5760);
  }

  @Test
  void aFailedCountIsNotTakenForNoRows() {
    IOException lost = new IOException("lost");
    bench.node.fault = scan -> lost;

    Prediction prediction = bench.predict(bench.scan(START, START + YEAR));

    assertThat(prediction.basis()).isEqualTo(Basis.FAILED);
    assertThat(prediction.failure().cause()).isSameAs(lost);
  }

  private static RiakException riak(int code) {
    return new RiakException(new RiakError(code, "no"));
  }
}
