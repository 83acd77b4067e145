package levee.proxy.state;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import levee.model.cost.LearnedPeaks;
import levee.model.density.DensityIndex;
import levee.model.density.Estimate;
import levee.model.density.Saved;
import levee.model.density.Series;
import levee.model.density.TableDensity;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TimeRange;
import levee.proxy.app.ServerSettings;
import levee.proxy.config.Config;
import levee.proxy.size.RowSettings;

/**
 * Takes a state file's body, as if its checksum were right. What loads must save and load again.
 */
public final class StateTarget {
  private static final long NOW_MS = 1_800_000_000_000L;
  private static final StateFormat FORMAT = new StateFormat();
  private static final RowSettings ROWS = ServerSettings.from(Config.of(Map.of())).rows();

  private StateTarget() {}

  public static List<byte[]> seeds() throws IOException {
    var file = new StateFile(Path.of("src/test/resources/levee/proxy/state/format-1.state"));
    try (InputStream body = file.openBody()) {
      return List.of(body.readAllBytes());
    }
  }

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    DensityIndex index = ROWS.newIndex();
    Map<RiakVersion, LearnedPeaks> peaks;
    try {
      peaks = FORMAT.read(new ByteArrayInputStream(input), index, NOW_MS);
    } catch (IOException | IllegalArgumentException damaged) {
      return;
    }
    for (Saved.Table saved : index.savedTables()) {
      TableDensity table = index.table(saved.name(), saved.definition(), saved.quantumMs());
      for (byte[] key : index.keys(table)) {
        Series series = index.series(table, key);
        Estimate estimate = series.estimate(TimeRange.ALL, NOW_MS);
        if (estimate.atLeast() < 0
            || estimate.atMost() < estimate.atLeast()
            || estimate.tracked()) {
          throw new AssertionError("a loaded series gives " + estimate);
        }
      }
    }
    var again = new ByteArrayOutputStream();
    FORMAT.write(again, index, peaks);
    FORMAT.read(new ByteArrayInputStream(again.toByteArray()), ROWS.newIndex(), NOW_MS);
  }
}
