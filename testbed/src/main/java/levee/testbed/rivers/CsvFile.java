package levee.testbed.rivers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.io.input.BOMInputStream;

/** The layout of a file of readings: where its header is, and what separates its cells. */
record CsvFile(Path path, int headerLine, char delimiter, List<String> header) {
  private static final int MAX_TITLE_LINES = 100;
  private static final Pattern STATION = Pattern.compile("(?i)(station|site|gauge)([ _-].*)?");
  private static final Pattern TIME =
      Pattern.compile("(?i)(time|timestamp|date|datetime)([ _-].*)?");

  /** A record, and its place for error messages. */
  record Line(Path path, long number, List<String> cells) {
    String cell(int index) {
      return index < cells.size() ? cells.get(index) : "";
    }

    IllegalArgumentException error(String problem) {
      return new IllegalArgumentException(path + ", line " + number + ": " + problem);
    }
  }

  static CsvFile open(Path path) throws IOException {
    if (!Files.isRegularFile(path)) {
      throw new IOException(path + " is not a file");
    }
    try (BufferedReader reader = reader(path)) {
      String text;
      for (int line = 1; line <= MAX_TITLE_LINES && (text = reader.readLine()) != null; line++) {
        for (char delimiter : ",;\t|".toCharArray()) {
          List<String> cells =
              Stream.of(text.split(Pattern.quote(String.valueOf(delimiter)), -1))
                  .map(cell -> cell.replace("\"", "").strip())
                  .toList();
          if (indexOf(STATION, cells) >= 0 && indexOf(TIME, cells) >= 0) {
            try (CSVParser parser = CSVParser.parse(text, format(delimiter))) {
              return new CsvFile(path, line, delimiter, clean(parser.iterator().next().toList()));
            }
          }
        }
      }
    } catch (CharacterCodingException e) {
      throw new IOException(path + " is not UTF-8 text: save it as UTF-8", e);
    }
    throw new IOException(path + " has no header with a 'station' and a 'time' column");
  }

  int stationIndex() {
    return indexOf(STATION, header);
  }

  int timeIndex() {
    return indexOf(TIME, header);
  }

  /** The records below the header, without empty ones and repeats of the header. */
  Stream<Line> lines() {
    try {
      BufferedReader reader = reader(path);
      for (int line = 0; line < headerLine; line++) {
        reader.readLine();
      }
      CSVParser parser = CSVParser.parse(reader, format(delimiter));
      return parser.stream()
          .map(r -> new Line(path, headerLine + parser.getCurrentLineNumber(), clean(r.toList())))
          .filter(line -> !line.cells().stream().allMatch(String::isEmpty))
          .filter(line -> !line.cells().equals(header))
          .map(this::checkWidth)
          .onClose(() -> close(parser));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Line checkWidth(Line line) {
    if (!line.cells().stream().skip(header.size()).allMatch(String::isEmpty)) {
      throw line.error(
          "more cells than the header's "
              + header.size()
              + ": quote those with '"
              + delimiter
              + "'");
    }
    return line;
  }

  private static List<String> clean(List<String> cells) {
    return cells.stream().map(cell -> cell.replace('\u00a0', ' ').strip()).toList();
  }

  private static int indexOf(Pattern name, List<String> cells) {
    return IntStream.range(0, cells.size())
        .filter(i -> name.matcher(cells.get(i)).matches())
        .findFirst()
        .orElse(-1);
  }

  private static CSVFormat format(char delimiter) {
    return CSVFormat.DEFAULT
        .builder()
        .setDelimiter(delimiter)
        .setCommentMarker('#')
        .setIgnoreSurroundingSpaces(true)
        .get();
  }

  private static BufferedReader reader(Path path) throws IOException {
    InputStream bytes = Files.newInputStream(path);
    if (path.toString().endsWith(".gz")) {
      bytes = new GZIPInputStream(bytes);
    }
    InputStream text = BOMInputStream.builder().setInputStream(bytes).get();
    return new BufferedReader(new InputStreamReader(text, UTF_8.newDecoder()));
  }

  private static void close(CSVParser parser) {
    try {
      parser.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
