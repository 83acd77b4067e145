package levee.proxy.size;

import static levee.protocol.schema.RiakVersion.TS_1_5;
import static levee.protocol.schema.RiakVersion.TS_3_0;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import levee.model.cost.Price;
import levee.protocol.schema.RiakVersion;
import levee.protocol.sql.Scan;
import levee.protocol.wire.Encoding;
import org.junit.jupiter.api.Test;

class BufferRereadsTest {
  private static final Duration SECOND = Duration.ofSeconds(1);

  @Test
  void aModeStallsTheNodeWhereAMedianOfTheSameRowsDoesNot() {
    assertThat(rereads(TS_3_0, "MODE(level)", "", 2, 16_000)).isGreaterThan(SECOND);
    assertThat(rereads(TS_3_0, "MEDIAN(level)", "", 2, 16_000)).isLessThan(SECOND.dividedBy(10));
  }

  @Test
  void aSortOverManyQuantaStallsOnlyThree() {
    assertThat(rereads(TS_3_0, "*", "ORDER BY level", 300, 90_000)).isGreaterThan(SECOND);
    assertThat(rereads(TS_1_5, "*", "ORDER BY level", 300, 90_000)).isZero();
    assertThat(rereads(TS_3_0, "*", "", 300, 90_000)).isZero();
  }

  @Test
  void saturatesWithoutOverflow() {
    assertThat(rereads(TS_3_0, "MODE(level)", "", 2, Long.MAX_VALUE))
        .isEqualTo(Duration.ofNanos(Price.MAX));
  }

  private static Duration rereads(
      RiakVersion version, String select, String clauses, int days, long rows) {
    Scan scan =
        TestScans.scan(
            version,
            TestScans.readings(1),
            "SELECT %s FROM t WHERE station = 's' AND time > 1 AND time < %d %s"
                .formatted(select, Duration.ofDays(days).toMillis(), clauses));
    return Duration.ofNanos(
        BufferRereads.nanos(scan, Workloads.of(scan, Encoding.TTB, rows, 0, 50, Double.NaN)));
  }
}
