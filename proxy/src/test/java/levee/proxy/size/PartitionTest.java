package levee.proxy.size;

import static levee.proxy.size.Bench.DAY;
import static levee.proxy.size.Bench.NOW;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import levee.protocol.schema.Value;
import levee.protocol.sql.Scan;
import levee.protocol.wire.Encoding;
import levee.proxy.plan.Prediction;
import levee.proxy.plan.Prediction.Basis;
import org.junit.jupiter.api.Test;

/** IndexedTables with no quantum. */
class PartitionTest {
  private static final long START = NOW - 1000 * DAY;

  private final Bench bench =
      new Bench(
          "CREATE TABLE t (station VARCHAR NOT NULL, time TIMESTAMP NOT NULL, note VARCHAR,"
              + " PRIMARY KEY ((station), station, time))",
          150_000_000);
  private final Scan all = bench.scan("SELECT * FROM t WHERE station = 's'");

  @Test
  void aSmallPartitionIsCountedOnceAndAnswered() {
    bench.node.add(START, START + 900 * DAY, DAY);

    Prediction prediction = bench.predict(all);

    assertThat(prediction.basis()).isEqualTo(Basis.COUNTED);
    assertThat(prediction.rows()).isEqualTo(900);
    assertThat(bench.predictor.predict(all, Encoding.TTB, bench.request())).isDone();
  }

  @Test
  void aLargePartitionIsRefusedWithoutBeingCounted() {
    bench.node.add(START, START + 100_000_000, 1000);

    Prediction prediction = bench.insist(all);

    assertThat(prediction.price().bytes()).isGreaterThan(bench.ceilingBytes());
    assertThat(bench.node.rowsMatched).isZero();
  }

  @Test
  void aRangeOfALargePartitionIsCountedInFilteredWindows() {
    bench.node.add(START, START + 100 * DAY, 120_000);

    Prediction prediction = bench.insist(bench.scan(START + DAY, START + 4 * DAY));

    assertThat(prediction.basis()).isEqualTo(Basis.COUNTED);
    assertThat(prediction.rows()).isEqualTo(3 * 720);
    assertThat(bench.underpriced).isZero();
  }

  @Test
  void aPartitionThatGrewUnseenIsTimedAgainBeforeItIsCounted() {
    bench.node.add(START, START + 10 * DAY, DAY);
    bench.predict(all);
    bench.node.add(START, START + 100_000_000, 1000);
    bench.skip(Duration.ofDays(1));

    assertThat(bench.insist(all).price().bytes()).isGreaterThan(bench.ceilingBytes());
    assertThat(bench.underpriced).isZero();
  }

  @Test
  void writesAreAddedToItsCount() {
    bench.node.add(START, START + 10 * DAY, DAY);
    bench.predict(all);

    List<Value> row = List.of(Value.text("s"), new Value.Int(NOW), Value.NULL);
    bench.predictor.onInsert(bench.node.schema, Collections.nCopies(5, row));

    assertThat(bench.predict(all).rows()).isEqualTo(15);
  }
}
