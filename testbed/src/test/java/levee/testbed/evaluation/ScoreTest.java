package levee.testbed.evaluation;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import levee.testbed.rivers.GeneratedReadings;
import org.junit.jupiter.api.Test;

class ScoreTest {
  private static final List<Long> HEADROOMS = Score.headroomsBytes(7);
  private static final Query QUERY =
      new RandomQueries(Table.of("t", 7, new GeneratedReadings(1, 1, 100)), 1).draw(1).get(0);

  @Test
  void headroomsAreLogSpacedFrom100To800Mebibytes() {
    assertThat(HEADROOMS)
        .extracting(bytes -> bytes >> 20)
        .containsExactly(100L, 141L, 200L, 282L, 400L, 565L, 800L);
    assertThat(Score.headroomsBytes(3))
        .extracting(bytes -> bytes >> 20)
        .containsExactly(100L, 282L, 800L);
    assertThat(Score.headroomsBytes(1)).containsExactly(100L << 20);
  }

  @Test
  void countsEachQueryAtEachHeadroomAndRefusesAboveNineTenths() {
    // Dangerous at three headrooms and refused at two; dangerous at none and refused at one.
    Score score = Score.ofPredictions(peaks(250, 95), HEADROOMS, List.of(170L << 20, 95L << 20));

    assertThat(score).isEqualTo(new Score(2, 1, 1, 10, 1, 1));
    assertThat(score.sensitivity()).isEqualTo(2 / 3.0);
    assertThat(score.specificity()).isEqualTo(10 / 11.0);
    assertThat(score.availability(Duration.ofSeconds(60))).isEqualTo(140 / 200.0);
  }

  @Test
  void aRefusalThatComesAfterTheMemoryIsSpentIsStillAFailure() {
    Score score =
        Score.of(peaks(900), HEADROOMS, (query, headroom) -> new Score.Verdict(true, 150L << 20));

    assertThat(score).isEqualTo(new Score(7, 0, 0, 0, 2, 0));
    assertThat(score.specificity()).isNaN();
  }

  private static List<Measured> peaks(long... mebibytes) {
    return LongStream.of(mebibytes)
        .mapToObj(size -> new Measured(QUERY, size << 20, Duration.ZERO, Duration.ZERO, true))
        .toList();
  }
}
