package levee.proxy.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import levee.model.cost.CostLearner;
import levee.model.cost.CostLearners;
import levee.model.cost.CostModel;
import levee.model.cost.LearnedPeaks;
import levee.model.cost.Peak;
import levee.model.cost.Workload;
import levee.model.density.DensityIndex;
import levee.model.density.Estimate;
import levee.model.density.Series;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TimeRange;
import levee.protocol.sql.Scan;
import levee.proxy.config.TestSettings;
import levee.proxy.size.TestIndex;
import levee.proxy.size.TestScans;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@SuppressWarnings("NullAway.Init") // JUnit fills the directory
class StateStoreTest {
  private static final CostModel PRIOR = CostModel.prior(RiakVersion.TS_1_5);
  private static final long DAY = 86_400_000;

  /** When the fixture was written. */
  private static final long NOW = Instant.parse("2025-06-01T00:00:00Z").toEpochMilli();

  private static final TimeRange RANGE = TimeRange.until(NOW - 100 * DAY, NOW - 90 * DAY);
  private static final Peak PEAK =
      new Peak(
          new Workload(50_000, 2000, 25, 8, 40, Workload.Kind.ROWS, 50_000, 8, 40, false, false),
          170_000_000,
          800_000_000);

  @TempDir Path directory;

  private final class Run implements AutoCloseable {
    final DensityIndex index = TestSettings.with("rows", Map.of()).rows().newIndex();
    final CostLearners learners = new CostLearners(version -> PRIOR);
    final CostLearner learner = learners.of(RiakVersion.TS_1_5);
    final Scan scan;
    final StateStore store;

    Run(int quantumDays) throws IOException {
      scan = TestScans.over(TestScans.readings(quantumDays), RANGE);
      store = StateStore.open(directory, index, learners, () -> Instant.ofEpochMilli(NOW));
    }

    Series series() {
      return TestIndex.seriesOf(index, scan);
    }

    void learn() {
      series().onRowBytes(26);
      series().onCount(RANGE, 2880, NOW);
      learner.restore(new LearnedPeaks(List.of(PEAK), List.of()));
    }

    Estimate estimate() {
      return series().estimate(RANGE, NOW);
    }

    @Override
    public void close() throws IOException {
      store.close();
    }
  }

  private Path file() {
    return directory.resolve("levee.state");
  }

  private byte[] saved() throws IOException {
    try (Run run = new Run(7)) {
      run.learn();
    }
    return Files.readAllBytes(file());
  }

  private void assertRemembered() throws IOException {
    try (Run run = new Run(7)) {
      assertThat(run.estimate().rows()).isEqualTo(2880);
      assertThat(run.estimate().counted()).isTrue();
      assertThat(run.series().rowBytes()).isEqualTo(26);
      assertThat(run.learner.learned().calibrated()).containsExactly(PEAK);
    }
  }

  @Test
  void countsAndPeaksOutliveARestart() throws IOException {
    saved();

    assertRemembered();
  }

  @Test
  void aRestoredCountIsNotTrackedSinceWritesMayHaveBeenLost() throws IOException {
    try (Run run = new Run(7)) {
      run.learn();
      assertThat(run.estimate().tracked()).isTrue();
    }

    try (Run run = new Run(7)) {
      assertThat(run.estimate().counted()).isTrue();
      assertThat(run.estimate().tracked()).isFalse();
    }
  }

  @Test
  void aFileOfFormatOneLoads() throws IOException {
    try (InputStream fixture = getClass().getResourceAsStream("format-1.state")) {
      Files.copy(fixture, file());
    }

    assertRemembered();
  }

  @Test
  void aCrashWhileSavingLeavesTheLastState() throws IOException {
    byte[] whole = saved();
    Files.write(directory.resolve("levee.state.new"), Arrays.copyOf(whole, 40));

    assertRemembered();
  }

  @Test
  void aFailedSaveLeavesTheLastState() throws IOException {
    saved();

    assertThatIOException()
        .isThrownBy(
            () ->
                new StateFile(file())
                    .replace(
                        1,
                        out -> {
                          out.write(1);
                          throw new IOException("disk full");
                        }));

    assertRemembered();
  }

  @Test
  void aDamagedFileIsSetAsideAndRelearned() throws IOException {
    byte[] whole = saved();
    byte[] flipped = whole.clone();
    flipped[whole.length - 9] ^= 1;

    for (byte[] damaged : List.of(flipped, Arrays.copyOf(whole, whole.length / 2), new byte[0])) {
      Files.write(file(), damaged);
      try (Run run = new Run(7)) {
        assertThat(run.estimate().blindMs()).isEqualTo(RANGE.widthMs());
        run.learn();
      }
      assertThat(directory.resolve("levee.state.damaged")).hasBinaryContent(damaged);
      assertRemembered();
    }
  }

  @Test
  void nonsenseUnderAGoodChecksumIsLoadedWholeOrNotAtAll() throws IOException {
    byte[] whole = saved();
    Random random = new Random(5);
    for (int i = 0; i < 25; i++) {
      byte[] body = Arrays.copyOfRange(whole, 16, whole.length - 4);
      body[body.length - 1 - random.nextInt(80)] = (byte) random.nextInt();
      new StateFile(file()).replace(1, out -> out.write(body));

      try (Run run = new Run(7)) {
        assertThat(run.learner.learned().calibrated()).hasSize(Files.exists(file()) ? 1 : 0);
        assertThat(run.index.savedTables()).hasSize(Files.exists(file()) ? 1 : 0);
        assertThat(run.estimate().rows()).isNotNegative();
      }
    }
  }

  @Test
  void aNewerFormatIsNeverOverwritten() throws IOException {
    new StateFile(file()).replace(StateFormat.VERSION + 1, out -> out.write(new byte[100]));
    byte[] newer = Files.readAllBytes(file());

    assertThat(saved()).isEqualTo(newer);
  }

  @Test
  void aTableWithAnotherDefinitionIsForgotten() throws IOException {
    saved();

    try (Run run = new Run(30)) {
      assertThat(run.estimate().blindMs()).isEqualTo(RANGE.widthMs());
    }
  }

  @Test
  void aSecondLeveeSavesOnlyOnceTheFirstHasGone() throws IOException {
    try (Run second = new Run(7)) {
      try (Run first = new Run(30)) {
        first.learn();
        first.store.save();
        byte[] firsts = Files.readAllBytes(file());
        second.learn();
        second.store.save();
        assertThat(file()).hasBinaryContent(firsts);
      }
    }

    assertRemembered();
  }

  @Test
  void aFileInPlaceOfTheDirectoryIsNamedInTheError() throws IOException {
    directory = Files.createFile(directory.resolve("plain"));

    assertThatIOException()
        .isThrownBy(() -> new Run(7))
        .withMessage("cannot keep state in " + directory + ": it is not a directory");
  }
}
