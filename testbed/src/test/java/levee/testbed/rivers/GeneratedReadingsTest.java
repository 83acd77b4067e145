package levee.testbed.rivers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.List;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import org.junit.jupiter.api.Test;

class GeneratedReadingsTest {
  private final Readings readings = new GeneratedReadings(1, 70, 100_000);

  @Test
  void stationsDifferAThousandfoldAndAddUpToTheRowsAskedFor() {
    List<Station> stations = readings.stations();
    assertThat(stations).hasSize(70);
    assertThat(stations.get(0).rows() / stations.get(69).rows()).isBetween(700L, 1400L);
    assertThat(stations.stream().mapToLong(Station::rows).sum())
        .isEqualTo(readings.rows().count())
        .isCloseTo(100_000, withinPercentage(5));
  }

  @Test
  void theFloodHasSeveralTimesTheUsualRows() {
    TimeRange flood = GeneratedReadings.FLOOD;
    long floodRows =
        readings
            .rows()
            .mapToLong(row -> ((Value.Int) row.get(1)).value())
            .filter(timeMs -> flood.fromMs() <= timeMs && timeMs <= flood.toMs())
            .count();
    assertThat(floodRows / 3.0 / ((readings.rows().count() - floodRows) / 25.0))
        .isBetween(4.0, 6.0);
  }

  @Test
  void theSeedDecidesTheRows() {
    assertThat(rows(1)).isEqualTo(rows(1)).isNotEqualTo(rows(2));
  }

  private static List<List<Value>> rows(long seed) {
    return new GeneratedReadings(seed, 3, 200).rows().toList();
  }
}
