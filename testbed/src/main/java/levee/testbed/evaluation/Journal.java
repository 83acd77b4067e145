package levee.testbed.evaluation;

import static java.nio.file.StandardOpenOption.APPEND;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;

/** A CSV file of each measurement as it is made: the raw results, and a way to resume. */
final class Journal {
  private static final String HEADER = "encoding,sql,rows,peak_bytes,millis,answered,cpu_millis";

  private final Path file;
  private final Map<List<String>, CSVRecord> earlier = new HashMap<>();

  Journal(Path file, boolean resume) throws IOException {
    this.file = file;
    if (!resume || !Files.exists(file)) {
      Files.writeString(file, HEADER + "\n");
      return;
    }
    try (var records = CSVFormat.DEFAULT.parse(Files.newBufferedReader(file))) {
      records.stream()
          .filter(line -> line.size() == 7)
          .forEach(line -> earlier.put(List.of(line.get(0), line.get(1), line.get(2)), line));
    }
  }

  Optional<Measured> find(Query query) {
    String rows = Long.toString(query.workload().rowsMatched());
    return Optional.ofNullable(earlier.get(List.of(query.encoding().name(), query.sql(), rows)))
        .map(
            line ->
                new Measured(
                    query,
                    Long.parseLong(line.get(3)),
                    Duration.ofMillis(Long.parseLong(line.get(4))),
                    Duration.ofMillis(Long.parseLong(line.get(6))),
                    Boolean.parseBoolean(line.get(5))));
  }

  void add(Measured measured) throws IOException {
    Query query = measured.query();
    String line =
        CSVFormat.DEFAULT.format(
            query.encoding(),
            query.sql(),
            query.workload().rowsMatched(),
            measured.peakBytes(),
            measured.elapsed().toMillis(),
            measured.answered(),
            measured.cpu().toMillis());
    Files.writeString(file, line + "\n", APPEND);
  }
}
