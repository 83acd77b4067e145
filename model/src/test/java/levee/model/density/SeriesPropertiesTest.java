package levee.model.density;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.BitSet;
import java.util.Random;
import levee.protocol.schema.TimeRange;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** Random histories, against the true rows: one bit for each millisecond. */
class SeriesPropertiesTest {
  private static final int CELL_MS = 1000;

  @Property(seed = "1", tries = 60, shrinking = ShrinkingMode.OFF)
  void boundsHoldThroughCountsWritesAndDeletes(@ForAll long seed) {
    History history = new History(seed, 40);

    history.run(200);
  }

  @Property(seed = "1", tries = 4, shrinking = ShrinkingMode.OFF)
  void boundsHoldThroughCompaction(@ForAll long seed) {
    int cells = 2 * Compaction.MAX_SPANS;
    History history = new History(seed, cells);
    for (int cell = 0; cell < cells; cell++) {
      history.count(TimeRange.until(cell * (long) CELL_MS, (cell + 1L) * CELL_MS));
    }
    assertThat(history.series.timeline().size()).isEqualTo(Compaction.MAX_SPANS);

    history.run(300);
  }

  private static final class History {
    final Random random;
    final int endMs;
    final BitSet rows = new BitSet();
    final Series series;
    long nowMs = 1_800_000_000_000L;
    int trackedChecks;

    History(long seed, int cells) {
      random = new Random(seed);
      endMs = cells * CELL_MS;
      DensityIndex index = new DensityIndex(1_000_000, Duration.ofHours(1));
      series = index.series(index.table("t", "columns", 4 * CELL_MS), new byte[0]);
      for (int cell = 0; cell < cells; cell++) {
        int burstMs = random.nextInt(4) == 0 ? 0 : random.nextInt(random.nextBoolean() ? 30 : 900);
        int fromMs = cell * CELL_MS + random.nextInt(CELL_MS - burstMs);
        rows.set(fromMs, fromMs + burstMs);
      }
    }

    void run(int steps) {
      for (int step = 0; step < steps; step++) {
        TimeRange range = anyRange();
        switch (random.nextInt(6)) {
          case 0 -> change(range, true);
          case 1 -> change(range, false);
          case 2 -> nowMs += random.nextInt(120_000);
          default -> count(range);
        }
        // Reading applies the pending writes, so some are left to gather.
        if (random.nextBoolean()) {
          check(range);
          check(anyRange());
        }
      }
      assertThat(trackedChecks).as("checks of a tracked range").isPositive();
    }

    /** Ends often meet, as those of slices do. */
    TimeRange anyRange() {
      int unitMs = random.nextBoolean() ? CELL_MS : 1;
      int fromMs = random.nextInt(endMs / unitMs) * unitMs;
      int widthMs = (1 + random.nextInt(8 * CELL_MS / unitMs)) * unitMs;
      return TimeRange.until(fromMs, Math.min(endMs, fromMs + widthMs));
    }

    long rowsIn(TimeRange range) {
      return rows.get((int) range.fromMs(), (int) range.endMs()).cardinality();
    }

    void count(TimeRange range) {
      series.onCount(range, rowsIn(range), nowMs);
    }

    /** A put may overwrite a row, and a delete may find none. */
    void change(TimeRange range, boolean put) {
      int changes = 1 + random.nextInt(400);
      for (int i = 0; i < changes; i++) {
        rows.set((int) random.nextLong(range.fromMs(), range.endMs()), put);
      }
      series.onChange(range, put ? changes : 0, put ? 0 : changes);
    }

    void check(TimeRange range) {
      Estimate estimate = series.estimate(range, nowMs);
      if (estimate.tracked()) {
        trackedChecks++;
        assertThat(rowsIn(range))
            .as("%s in %s", estimate, range)
            .isBetween(estimate.atLeast(), estimate.atMost());
        assertThat(estimate.rows()).isBetween(estimate.atLeast(), estimate.atMost());
      }
    }
  }
}
