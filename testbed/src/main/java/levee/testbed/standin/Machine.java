package levee.testbed.standin;

import java.util.Random;
import java.util.concurrent.atomic.LongAdder;
import levee.testbed.standin.memory.MeasuredRuns;
import levee.testbed.standin.store.Database;

/** What survives a crash. */
record Machine(
    StandInSettings settings,
    Database database,
    KeyValues keyValues,
    MeasuredRuns runs,
    Random noise,
    Counters counters) {

  record Counters(LongAdder workNanos, LongAdder receivedBytes, LongAdder sentBytes) {
    Counters() {
      this(new LongAdder(), new LongAdder(), new LongAdder());
    }
  }
}
