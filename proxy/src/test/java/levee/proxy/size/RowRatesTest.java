package levee.proxy.size;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import levee.model.density.Span;
import org.junit.jupiter.api.Test;

class RowRatesTest {
  private static final long DAY_MS = 86_400_000;
  private static final long NOW_MS = 5000;

  private static Span counted(long fromMs, long endMs, long rows) {
    return new Span(fromMs, endMs, rows, 2 * NOW_MS, true, 0, 0);
  }

  private static Span day(long day, long rows) {
    return counted(day * DAY_MS, (day + 1) * DAY_MS, rows);
  }

  private static List<Double> known(RowRates rates) {
    return rates.steps().stream().map(RowRates.Step::rowsPerDay).filter(Objects::nonNull).toList();
  }

  @Test
  void countsThatAreNarrowerThanAStepKeepTheirRate() {
    RowRates rates =
        RowRates.of(LongStream.range(0, 3650).mapToObj(day -> day(day, 1545)).toList(), NOW_MS);

    assertThat(rates.rows()).isEqualTo(3650 * 1545);
    assertThat(known(rates))
        .hasSize(200)
        .allSatisfy(rate -> assertThat(rate).isCloseTo(1545, within(0.01)));
  }

  @Test
  void whatIsNotCountedIsNoZeroAndLowersNoRate() {
    Span gap = new Span(DAY_MS, 3649 * DAY_MS, 0, 0, false, 0, 0);

    assertThat(known(RowRates.of(List.of(day(0, 1545), gap, day(3649, 20)), NOW_MS)))
        .containsExactly(1545.0, 20.0);
  }

  @Test
  void aCountOfOneReadingIsNoSpike() {
    Span reading = counted(900 * DAY_MS, 900 * DAY_MS + 1, 1);

    assertThat(known(RowRates.of(List.of(day(0, 96), reading), NOW_MS))).containsExactly(96.0);
  }

  @Test
  void anExpiredCountIsMarked() {
    List<Span> spans = List.of(day(0, 96));

    assertThat(RowRates.of(spans, NOW_MS).steps()).isNotEmpty().noneMatch(RowRates.Step::stale);
    assertThat(RowRates.of(spans, 2 * NOW_MS).steps()).allMatch(RowRates.Step::stale);
  }
}
