package levee.proxy.state;

import static levee.protocol.schema.RiakVersion.TS_1_5;
import static levee.protocol.schema.RiakVersion.TS_3_0;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.CodedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import levee.model.cost.CostLearners;
import levee.model.cost.CostModel;
import levee.model.cost.LearnedPeaks;
import levee.model.cost.Peak;
import levee.model.cost.Workload;
import levee.model.density.DensityIndex;
import levee.proxy.app.ServerSettings;
import levee.proxy.config.Config;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Starts from a file that Levee 0.1.0 wrote. */
@SuppressWarnings("NullAway.Init") // JUnit fills the directory
class VersionedPeaksTest {
  private static final Instant WRITTEN = Instant.parse("2025-06-01T00:00:00Z");
  private static final Workload QUERY =
      new Workload(90_000, 2000, 45, 8, 40, Workload.Kind.ROWS, 90_000, 8, 40, false, false);
  private static final LearnedPeaks HUNGRY =
      new LearnedPeaks(List.of(new Peak(QUERY, 400_000_000, 1)), List.of());

  @TempDir Path directory;

  private final CostLearners learners = new CostLearners(CostModel::prior);
  private final DensityIndex index = ServerSettings.from(Config.of(Map.of())).rows().newIndex();

  @BeforeEach
  void copyTheReleasedFile() throws IOException {
    try (InputStream fixture = getClass().getResourceAsStream("format-1.state")) {
      Files.copy(fixture, directory.resolve("levee.state"));
    }
  }

  @Test
  void itsPeaksAreOfOnePointFiveAlone() throws IOException {
    open().close();

    assertThat(learners.learned()).containsOnlyKeys(TS_1_5);
    assertThat(learners.model(TS_3_0).price(QUERY)).isEqualTo(CostModel.prior(TS_3_0).price(QUERY));
    assertThat(index.seriesCount()).isOne();
  }

  @Test
  void eachVersionsPeaksOutliveARestart() throws IOException {
    saveWithLaterPeaks();
    var saved = learners.learned();
    learners.restore(Map.of());
    index.clear();

    open().close();

    assertThat(learners.learned()).isEqualTo(saved).containsOnlyKeys(TS_1_5, TS_3_0);
    assertThat(index.seriesCount()).isOne();
  }

  @Test
  void theReleasedReaderStillFindsItsOwnPeaks() throws IOException {
    saveWithLaterPeaks();

    var file = new StateFile(directory.resolve("levee.state"));
    try (InputStream body = file.openBody()) {
      byte[] json = CodedInputStream.newInstance(body).readByteArray();
      assertThat(new ObjectMapper().readValue(json, LearnedPeaks.class))
          .isEqualTo(learners.of(TS_1_5).learned());
    }
    assertThat(file.verify()).isOne();
  }

  private void saveWithLaterPeaks() throws IOException {
    StateStore store = open();
    learners.of(TS_3_0).restore(HUNGRY);
    store.close();
  }

  private StateStore open() throws IOException {
    return StateStore.open(directory, index, learners, () -> WRITTEN);
  }
}
