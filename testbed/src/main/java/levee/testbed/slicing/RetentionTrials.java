package levee.testbed.slicing;

import static levee.testbed.slicing.Report.MB;
import static levee.testbed.slicing.Report.figure;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import levee.testbed.measure.MemoryWatch;
import levee.testbed.process.LeveeProcess;
import levee.testbed.slicing.Client.Try;

/** Loads after which a node keeps memory: in its vnodes' workers, and in idle connections. */
final class RetentionTrials {
  private static final int SUSTAINED_QUANTA = 4;
  private static final long MINUTE_S = 60;
  private static final long MOST_DIRECT_S = 30;
  private static final int IDLE_CONNECTIONS = 820;

  /** About 5 kB in protobuf. */
  private static final int IDLE_ROWS = 60;

  private static final int IDLE_STEPS = 6;

  private final TrialNode node;
  private final Report report;
  private final long freeBytes;

  RetentionTrials(TrialNode node, Report report, long freeBytes) {
    this.node = node;
    this.report = report;
    this.freeBytes = freeBytes;
  }

  /** A query counts in the minute in which it was sent, and the peak is the highest so far. */
  void sustained(Duration length) throws IOException, InterruptedException {
    Queries queries = node.load(TrialData.DAILY);
    Supplier<Query> draw = () -> queries.drawQuanta(SUSTAINED_QUANTA);
    report.heading(
        "sustained: one client asks in protobuf for 34,560 rows over 4 quanta, back to back",
        node,
        freeBytes);
    Target target;
    try (LeveeProcess levee = node.newLevee(freeBytes);
        var client = new Client(levee.address())) {
      MemoryWatch memory = node.watchMemory();
      List<Try> all = new ArrayList<>();
      long startNanos = System.nanoTime();
      for (long fromS = 0; fromS < length.toSeconds(); fromS += MINUTE_S) {
        long toS = Math.min(fromS + MINUTE_S, length.toSeconds());
        List<Try> tries = client.askUntil(startNanos + TimeUnit.SECONDS.toNanos(toS), draw);
        all.addAll(tries);
        report.levee(fromS + " to " + toS + " s", Run.of(tries, memory), freeBytes);
        printUnaccountedMb("  then", memory, levee);
      }
      target = Target.sustained(Run.of(all, memory), startNanos + length.toNanos());
    }
    long directS = Math.min(length.toSeconds(), MOST_DIRECT_S);
    try (var client = new Client(node.direct())) {
      MemoryWatch memory = node.watchMemory();
      List<Try> tries =
          client.askUntil(System.nanoTime() + TimeUnit.SECONDS.toNanos(directS), draw);
      report.direct("direct, " + directS + " s", Run.of(tries, memory));
    }
    report.target(target, length.compareTo(Target.SUSTAINED_LENGTH) >= 0);
  }

  void idle(Duration length) throws IOException, InterruptedException {
    Queries queries = node.load(TrialData.DENSE);
    report.heading(
        "idle: 820 connections each get a protobuf reply of 5 kB, and stay open", node, freeBytes);
    Target target;
    try (LeveeProcess levee = node.newLevee(freeBytes)) {
      MemoryWatch memory = node.watchMemory();
      try (var clients = new Clients(levee.address(), IDLE_CONNECTIONS)) {
        List<Try> tries = askOnceEach(clients, queries);
        double mostMb = printUnaccountedMb("at the last reply", memory, levee);
        for (int step = 1; step <= IDLE_STEPS; step++) {
          Thread.sleep(length.toMillis() / IDLE_STEPS);
          String label = "after " + length.toSeconds() * step / IDLE_STEPS + " s";
          mostMb = Math.max(mostMb, printUnaccountedMb(label, memory, levee));
        }
        Run run = Run.of(tries, memory);
        report.levee("Levee", run, freeBytes);
        target = Target.idle(run, mostMb);
      }
    }
    var address = node.direct();
    MemoryWatch memory = node.watchMemory();
    try (var clients = new Clients(address, IDLE_CONNECTIONS)) {
      report.direct("direct", Run.of(askOnceEach(clients, queries), memory));
      Thread.sleep(length.toMillis());
      report.line(
          "after " + length.toSeconds() + " s", "the node keeps " + memory.heldMb() + " MB");
    }
    report.target(target);
  }

  private static List<Try> askOnceEach(Clients clients, Queries queries) {
    List<Try> tries = new ArrayList<>();
    for (int i = 0; i < IDLE_CONNECTIONS; i++) {
      tries.add(clients.get(i).ask(queries.rows(i * IDLE_ROWS, IDLE_ROWS)));
    }
    return tries;
  }

  /** Returns what the node keeps beyond Levee's charges and the fall in its headroom sample. */
  private double printUnaccountedMb(String label, MemoryWatch memory, LeveeProcess levee)
      throws IOException, InterruptedException {
    long keptMb = memory.heldMb();
    double chargedMb =
        (levee.metric("levee_ledger_lingering_bytes") + levee.metric("levee_ledger_reserved_bytes"))
            / MB;
    double sampledMb = ((double) freeBytes - levee.metric("levee_headroom_bytes")) / MB;
    report.line(
        label,
        "the node keeps %d MB; Levee charges %s MB, and its headroom has fallen by %s MB"
            .formatted(keptMb, figure(chargedMb), figure(sampledMb)));
    return (double) keptMb - chargedMb - sampledMb;
  }
}
