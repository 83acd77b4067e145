package levee.proxy.size;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.IntStream;
import levee.protocol.schema.RiakVersion;
import org.junit.jupiter.api.Test;

/** Against what a real node of Riak TS 3.0 took over empty ranges. */
class StatementCostTest {
  @Test
  void coversALongLiteral() {
    assertThat(bytes("note = '" + "x".repeat(1_000_000) + "'", 1))
        .isBetween(347_000_000L, 400_000_000L);
  }

  @Test
  void coversAnInListThatIsCopiedForManyQuanta() {
    String list = IntStream.range(0, 1000).mapToObj(i -> i + ".0").collect(joining(","));

    assertThat(bytes("level IN (" + list + ")", 100)).isBetween(85_000_000L, 100_000_000L);
  }

  private static long bytes(String filter, int days) {
    String sql =
        "SELECT * FROM t WHERE station = 's' AND time > 1 AND time < %d AND %s"
            .formatted(Duration.ofDays(days).toMillis() - 1, filter);
    return StatementCost.of(
            TestScans.scan(RiakVersion.TS_3_0, TestScans.readings(1), sql), sql.length())
        .bytes();
  }
}
