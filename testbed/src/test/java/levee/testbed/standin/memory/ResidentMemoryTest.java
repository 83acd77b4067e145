package levee.testbed.standin.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.ArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The expected figures, in MB, were measured on a real node. */
class ResidentMemoryTest {
  private static final long SECOND = 1_000_000_000L;
  private static final Work HEAVY = narrow(true, 100_000);
  private static final Cost HEAVY_COST = new Cost(814_000_000, 3 * SECOND);

  private long nowNanos;
  private final ResidentMemory memory = new ResidentMemory(() -> nowNanos);

  @ParameterizedTest
  @CsvSource({"0, 805", "2, 761", "4, 657", "6, 524", "8, 334", "10, 207", "30, 207"})
  void memoryDecaysAfterTheReply(int seconds, long megabytes) {
    run(HEAVY, HEAVY_COST, connect());
    nowNanos += seconds * SECOND;
    assertThat(aboveRest(memory.residentBytes())).isCloseTo(megabytes, withinPercentage(6));
  }

  @Test
  void oneConnectionReusesMostOfIt() {
    Object connection = connect();
    for (long megabytes : new long[] {943, 1025, 1113, 1226, 1265}) {
      run(HEAVY, new Cost(943_000_000, 3 * SECOND), connection);
      assertThat(aboveRest(memory.takePeakBytes())).isCloseTo(megabytes, withinPercentage(10));
    }
  }

  @Test
  void idleConnectionsAddUpUntilTheyClose() {
    var connections = new ArrayList<Object>();
    for (int i = 0; i < 10; i++) {
      connections.add(connect());
      run(HEAVY, HEAVY_COST, connections.get(i));
    }
    nowNanos += 20 * SECOND;
    assertThat(aboveRest(memory.residentBytes())).isCloseTo(1954, withinPercentage(10));
    connections.forEach(memory::disconnect);
    nowNanos += 20 * SECOND;
    assertThat(aboveRest(memory.residentBytes())).isCloseTo(572, withinPercentage(20));
  }

  @ParameterizedTest
  @CsvSource({"true, 163, 3, 377", "true, 163, 18, 929", "false, 39, 3, 103", "false, 39, 18, 360"})
  void simultaneousPeaksAddToLessThanTheirSum(
      boolean protobuf, long aloneMegabytes, int clients, long megabytes) {
    var cost = new Cost(aloneMegabytes * 1_000_000, SECOND / 2);
    for (int round = 0; round < clients / 3; round++) {
      var queries = new ArrayList<ResidentMemory.Running>();
      for (int worker = 0; worker < 3; worker++) {
        queries.add(memory.begin(narrow(protobuf, 17_280), cost, connect()));
      }
      nowNanos += cost.workNanos();
      queries.forEach(memory::end);
    }
    assertThat(aboveRest(memory.takePeakBytes())).isCloseTo(megabytes, withinPercentage(20));
  }

  @Test
  void smallQueriesDoNotKeepALargeOnesMemoryResident() {
    run(HEAVY, HEAVY_COST, "gone");
    for (int i = 0; i < 120; i++) {
      Object connection = connect();
      run(narrow(true, 10), new Cost(100_000, SECOND / 10), connection);
      memory.disconnect(connection);
    }
    assertThat(aboveRest(memory.residentBytes())).isLessThan(80);
  }

  @Test
  void fourHundredSmallQueriesFreeHalfOfWhatTheWorkersKeep() {
    run(narrow(false, 800_000), new Cost(1_088_000_000, SECOND), "gone");
    nowNanos += 20 * SECOND;
    long keptMegabytes = aboveRest(memory.residentBytes());
    for (int i = 0; i < 400; i++) {
      run(narrow(false, 60), new Cost(100_000, 0), "gone");
    }
    assertThat(aboveRest(memory.residentBytes()))
        .isCloseTo(keptMegabytes / 2, withinPercentage(10));
  }

  private Object connect() {
    var connection = new Object();
    memory.connect(connection);
    return connection;
  }

  private void run(Work work, Cost cost, Object connection) {
    ResidentMemory.Running query = memory.begin(work, cost, connection);
    nowNanos += cost.workNanos();
    memory.end(query);
  }

  private static Work narrow(boolean protobuf, long rows) {
    return new Work(Work.Kind.ROWS, protobuf, rows, Math.min(rows, 8640), 3, 22, rows, 3);
  }

  private static long aboveRest(long bytes) {
    return (bytes - ResidentMemory.AT_REST_BYTES) / 1_000_000;
  }
}
