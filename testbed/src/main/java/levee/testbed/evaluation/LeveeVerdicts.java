package levee.testbed.evaluation;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import levee.model.cost.LearnedPeaks;
import levee.testbed.process.LeveeProcess;

/**
 * Sends each test query once at each headroom, to new Levees with default settings and that budget.
 * They take turns, so that one's charges for finished queries fade while the others are asked.
 */
final class LeveeVerdicts implements AutoCloseable {
  private static final int LEVEES = 9;

  /** Levee's default {@code admission.linger.time}. */
  private static final Duration LINGER = Duration.ofSeconds(10);

  /** A query below this share of the headroom leaves too small a charge to wait for. */
  private static final double NEGLIGIBLE_SHARE = 0.1;

  /** Resting is slow, so the node may keep this share of the headroom from earlier queries. */
  private static final double UNRESTED_SHARE = 0.25;

  private final Bench bench;
  private final Outages outages;
  private final List<Long> headroomsBytes;
  private final int leveesPerHeadroom;
  private final List<LeveeProcess> levees = new ArrayList<>();
  private final Map<LeveeProcess, Long> fadedAtNanos = new HashMap<>();
  private long restedBytes;

  LeveeVerdicts(Bench bench, Outages outages, List<Long> headroomsBytes) {
    this.bench = bench;
    this.outages = outages;
    this.headroomsBytes = headroomsBytes;
    leveesPerHeadroom = Math.max(1, LEVEES / headroomsBytes.size());
  }

  void start() throws IOException, InterruptedException {
    for (long headroomBytes : headroomsBytes) {
      for (int i = 0; i < leveesPerHeadroom; i++) {
        levees.add(LeveeProcess.serve(bench.node().address(), "--budget", headroomBytes + "B"));
      }
    }
  }

  void teach(LearnedPeaks peaks) throws IOException, InterruptedException {
    for (LeveeProcess levee : levees) {
      LeveeAdmin.teach(levee, peaks);
    }
  }

  /**
   * @param inTtb the same queries' peaks in TTB, the cheapest way to run one whole
   */
  Score score(List<Query> queries, List<Measured> inTtb) throws IOException, InterruptedException {
    Map<Long, List<Score.Verdict>> verdicts = new HashMap<>();
    rest();
    for (int test = 0; test < queries.size(); test++) {
      for (int h = 0; h < headroomsBytes.size(); h++) {
        long headroomBytes = headroomsBytes.get(h);
        LeveeProcess levee = levees.get(h * leveesPerHeadroom + test % leveesPerHeadroom);
        verdicts
            .computeIfAbsent(headroomBytes, unused -> new ArrayList<>())
            .add(ask(levee, queries.get(test), inTtb.get(test).peakBytes(), headroomBytes));
      }
    }
    rest();
    return Score.of(
        inTtb, headroomsBytes, (test, bytes) -> verdicts.getOrDefault(bytes, List.of()).get(test));
  }

  private Score.Verdict ask(LeveeProcess levee, Query query, long peakBytes, long headroomBytes)
      throws IOException, InterruptedException {
    if (bench.node().residentBytes() - restedBytes > UNRESTED_SHARE * headroomBytes) {
      rest();
    }
    long nowNanos = System.nanoTime();
    TimeUnit.NANOSECONDS.sleep(fadedAtNanos.getOrDefault(levee, nowNanos) - nowNanos);
    levee.awaitReady();
    Outages.Step step = outages.send(levee.address(), query, headroomBytes);
    long spentBytes = step.refused() ? step.peakBytes() : Math.max(peakBytes, step.peakBytes());
    if (spentBytes > NEGLIGIBLE_SHARE * headroomBytes) {
      fadedAtNanos.put(levee, System.nanoTime() + LINGER.toNanos());
    }
    if (step.outcome() == Outages.Outcome.FAILED) {
      rest();
    }
    return new Score.Verdict(step.refused(), step.peakBytes());
  }

  private void rest() throws IOException, InterruptedException {
    bench.rest();
    restedBytes = bench.node().residentBytes();
  }

  @Override
  public void close() {
    levees.forEach(LeveeProcess::close);
  }
}
