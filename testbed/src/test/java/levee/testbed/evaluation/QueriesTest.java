package levee.testbed.evaluation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.wire.Encoding;
import levee.testbed.rivers.GeneratedReadings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class QueriesTest {
  private static final GeneratedReadings READINGS = new GeneratedReadings(1, 5, 20_000);
  private static final Table TABLE = Table.of("t", 7, READINGS);

  @Test
  void trainingQueriesAreNeverTestQueries() {
    var random = new RandomQueries(TABLE, 1);
    var all = new ArrayList<>(random.draw(200));
    all.addAll(random.draw(1000));

    assertThat(all).extracting(Query::sql).hasSize(1200).doesNotHaveDuplicates();
    assertThat(new RandomQueries(TABLE, 1).draw(200)).isEqualTo(all.subList(0, 200));
  }

  @Test
  void aQuerysWorkloadIsWhatTheReadingsHold() {
    Series series = TABLE.series().get(0);
    TimeRange flood = GeneratedReadings.FLOOD;
    var perQuantum =
        READINGS
            .rows()
            .filter(row -> row.get(0).equals(Value.text(series.station().name())))
            .map(row -> ((Value.Int) row.get(1)).value())
            .filter(ms -> flood.fromMs() <= ms && ms <= flood.toMs())
            .map(ms -> ms / TABLE.quantumMs())
            .collect(Collectors.groupingBy(Function.identity(), Collectors.counting()));

    var workload = Query.of(TABLE, series, flood, Query.Shape.COUNT, Encoding.TTB).workload();

    assertThat(workload.rowsMatched())
        .isEqualTo(perQuantum.values().stream().reduce(0L, Long::sum));
    assertThat(workload.rowsPerQuantum())
        .isEqualTo(perQuantum.values().stream().reduce(0L, Math::max));
    assertThat(workload.quanta()).isEqualTo(14);
  }

  @Test
  void thePublishedMethodProratesTableWideMonthsAndFitsOneCurve() {
    List<Table.Month> months = TABLE.months();
    var random = new RandomQueries(TABLE, 1);
    var samples =
        months.stream()
            .map(
                month ->
                    new Measured(
                        random.month(month),
                        3000 * month.rows(),
                        Duration.ZERO,
                        Duration.ZERO,
                        true))
            .toList();
    TimeRange april = months.get(3).range();
    var range =
        new TimeRange((april.fromMs() + april.toMs() + 1) / 2, months.get(4).range().toMs());
    double rows = months.get(3).rows() / 2.0 + months.get(4).rows();

    var method = new PublishedMethod(months, samples);

    assertThat(months).hasSize(28);
    assertThat(method.millionRows(range)).isCloseTo(rows / 1e6, within(1e-9));
    assertThat(method.predictBytes(range)).isCloseTo((long) (3000 * rows), withinPercentage(1));
  }

  @Test
  void aJournalIsReusedOnlyWhenResumingAndOnlyForTheSameQuery(@TempDir Path folder)
      throws IOException {
    List<Query> queries = new RandomQueries(TABLE, 1).draw(2);
    var measured =
        new Measured(queries.get(0), 123, Duration.ofMillis(45), Duration.ofMillis(60), false);
    Path file = folder.resolve("peaks.csv");
    new Journal(file, true).add(measured);

    assertThat(new Journal(file, true).find(queries.get(0))).contains(measured);
    assertThat(new Journal(file, true).find(queries.get(1))).isEmpty();
    assertThat(new Journal(file, false).find(queries.get(0))).isEmpty();
  }
}
