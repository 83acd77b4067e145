package levee.testbed.demo;

import static levee.protocol.wire.Encoding.PROTOBUF;
import static levee.protocol.wire.Encoding.TTB;
import static levee.testbed.rivers.GeneratedReadings.FLOOD;
import static levee.testbed.rivers.GeneratedReadings.SPAN;

import java.time.Duration;
import java.util.List;
import levee.protocol.schema.TimeRange;
import levee.protocol.wire.Encoding;
import levee.testbed.rivers.Station;

/** A query that someone who studies rivers might ask. */
record DemoQuery(String title, Encoding encoding, String sql) {
  static final String TABLE = "rivers";

  /** The same ranges of a busy and a quiet gauge, so that a range's length tells nothing. */
  static List<DemoQuery> workload(Station busy, Station quiet) {
    TimeRange day = days(SPAN.fromMs(), 1);
    TimeRange year = days(FLOOD.toMs() + 1 - Duration.ofDays(366).toMillis(), 366);
    return List.of(
        rows("a day", busy, day, PROTOBUF),
        rows("a week", busy, days(SPAN.fromMs(), 7), TTB),
        rows("28 months", quiet, SPAN, PROTOBUF),
        rows("28 months", busy, SPAN, PROTOBUF),
        rows("a day of the flood", busy, days(FLOOD.fromMs(), 1), PROTOBUF),
        rows("four months", busy, days(SPAN.fromMs(), 120), PROTOBUF),
        rows("the flood", quiet, FLOOD, TTB),
        rows("the flood", busy, FLOOD, TTB),
        select("mean level of a month", "AVG(level)", busy, days(SPAN.fromMs(), 31), TTB),
        select("mean level of 28 months", "AVG(level)", busy, SPAN, TTB),
        rows("the flood's year", quiet, year, PROTOBUF),
        rows("the flood's year", busy, year, PROTOBUF),
        rows("a day", busy, day, TTB));
  }

  private static DemoQuery rows(String what, Station station, TimeRange range, Encoding encoding) {
    return select(what, "*", station, range, encoding);
  }

  private static DemoQuery select(
      String what, String selectList, Station station, TimeRange range, Encoding encoding) {
    return new DemoQuery(
        station.name() + ", " + what, encoding, station.select(selectList, TABLE, range));
  }

  private static TimeRange days(long fromMs, int days) {
    return new TimeRange(fromMs, fromMs + Duration.ofDays(days).toMillis() - 1);
  }
}
