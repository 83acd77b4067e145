package levee.testbed.rivers;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options by which a command chooses its readings: a picocli mixin. */
public final class ReadingsOptions {
  @Option(
      names = "--csv",
      paramLabel = "FILE",
      description = "Readings with a station and a time column, plain or .gz. Default: generated.")
  @Nullable Path csv;

  @Option(names = "--rows", description = "Rows to generate (${DEFAULT-VALUE}).")
  long rows = 2_000_000;

  @Option(names = "--stations", description = "Stations to generate (${DEFAULT-VALUE}).")
  int stations = GeneratedReadings.STUDY_STATIONS;

  public Readings open(long seed) throws IOException {
    return csv == null ? new GeneratedReadings(seed, stations, rows) : new CsvReadings(csv);
  }
}
