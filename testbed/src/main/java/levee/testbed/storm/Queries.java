package levee.testbed.storm;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.wire.Encoding;
import levee.testbed.rivers.Readings;
import levee.testbed.rivers.Station;

/** Draws queries whose true row counts are known, so that every answer can be checked. */
final class Queries {
  record Query(String sql, Encoding encoding, int rows, boolean large) {}

  private static final int FEWEST_SMALL_ROWS = 1;
  private static final int MOST_SMALL_ROWS = 200;

  /** Large queries span this factor in rows. */
  private static final int LARGE_SPREAD = 8;

  @SuppressWarnings("ArrayRecordComponent") // Never compared, and millions of times are not boxed.
  private record Series(Station station, long[] timesMs) {}

  private final String table;
  private final int mostLargeRows;
  private final List<Series> series;

  Queries(Readings readings, String table, int mostLargeRows) {
    this.table = table;
    this.mostLargeRows = mostLargeRows;
    Map<Value, LongStream.Builder> times = new HashMap<>();
    try (Stream<List<Value>> rows = readings.rows()) {
      rows.forEach(
          row ->
              times
                  .computeIfAbsent(row.get(0), station -> LongStream.builder())
                  .add(((Value.Int) row.get(1)).value()));
    }
    series =
        readings.stations().stream()
            .map(
                station -> {
                  var builder =
                      times.getOrDefault(Value.text(station.name()), LongStream.builder());
                  return new Series(station, builder.build().sorted().distinct().toArray());
                })
            .toList();
    if (mostLargeRows < LARGE_SPREAD * MOST_SMALL_ROWS || holding(mostLargeRows).isEmpty()) {
      throw new IllegalArgumentException(
          "--large-rows must be at least %d, and no more than the fullest station has"
              .formatted(LARGE_SPREAD * MOST_SMALL_ROWS));
    }
  }

  Query small(SplittableRandom random) {
    return draw(random, logUniform(random, FEWEST_SMALL_ROWS, MOST_SMALL_ROWS), false);
  }

  Query large(SplittableRandom random) {
    return draw(random, logUniform(random, mostLargeRows / LARGE_SPREAD, mostLargeRows), true);
  }

  /** The query that shows recovery: half the largest size, in the cheaper encoding. */
  Query probe() {
    int rows = mostLargeRows / 2;
    return select(holding(rows).get(0), 0, rows, Encoding.TTB, true);
  }

  /** The arguments of the {@code levee survey} that covers every query. */
  List<String> survey() {
    var times =
        series.stream().flatMapToLong(each -> LongStream.of(each.timesMs())).summaryStatistics();
    List<String> words = new ArrayList<>(List.of("survey", table));
    words.addAll(List.of("--from=" + (times.getMin() - 1), "--to=" + times.getMax(), "--series"));
    series.forEach(each -> words.add(each.station().name().replace(",", "\\,")));
    return words;
  }

  private Query draw(SplittableRandom random, int rows, boolean large) {
    List<Series> candidates = holding(rows);
    Series chosen = candidates.get(random.nextInt(candidates.size()));
    int first = random.nextInt(chosen.timesMs().length - rows + 1);
    return select(
        chosen, first, rows, random.nextBoolean() ? Encoding.TTB : Encoding.PROTOBUF, large);
  }

  private Query select(Series from, int first, int rows, Encoding encoding, boolean large) {
    // Riak rejects a range whose two ends are equal.
    var range = new TimeRange(from.timesMs()[first] - 1, from.timesMs()[first + rows - 1]);
    int before = first > 0 && from.timesMs()[first - 1] == range.fromMs() ? 1 : 0;
    return new Query(from.station().select("*", table, range), encoding, rows + before, large);
  }

  private List<Series> holding(int rows) {
    return series.stream().filter(each -> each.timesMs().length >= rows).toList();
  }

  private static int logUniform(SplittableRandom random, int least, int most) {
    return (int) Math.round(least * Math.pow((double) most / least, random.nextDouble()));
  }
}
