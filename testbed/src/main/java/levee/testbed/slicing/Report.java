package levee.testbed.slicing;

import java.io.PrintWriter;
import java.util.Locale;
import levee.testbed.measure.Attempt.Verdict;
import levee.testbed.measure.Problems;

/** Prints the trials' figures as they come, and remembers whether anything went wrong. */
final class Report {
  static final long MB = 1_000_000;

  private final PrintWriter out;
  private final boolean simulated;
  private boolean acceptable = true;

  Report(PrintWriter out, boolean simulated) {
    this.out = out;
    this.simulated = simulated;
  }

  /** Whether Levee answered rightly or refused, within the cap. A missed target does not count. */
  boolean acceptable() {
    return acceptable;
  }

  void heading(String title, TrialNode node, long freeBytes) {
    out.printf(
        "%n%s%nA %s node with %d MB free, and %s.%n",
        title, simulated ? "simulated" : "real", freeBytes / MB, node.conditions());
  }

  void line(String label, String text) {
    out.printf("  %-17s %s%n", label, text);
  }

  void levee(String label, Run run, long freeBytes) {
    acceptable &= run.outcome().acceptable();
    print(
        label, run, " of %d (%d%%)".formatted(freeBytes / MB, 100 * run.riseMb() * MB / freeBytes));
  }

  /** Riak may shed load, but a wrong answer from it means that the check or the data is wrong. */
  void direct(String label, Run run) {
    acceptable &= !run.outcome().verdicts().contains(Verdict.WRONG);
    print(label, run, "");
  }

  private void print(String label, Run run, String ofCap) {
    String time =
        run.tries().size() == 1
            ? figure(run.medianSeconds()) + " s"
            : "median %s s, slowest %s s"
                .formatted(figure(run.medianSeconds()), figure(run.slowestSeconds()));
    line(
        label,
        "%s, %d %s, peak rise %d MB%s from %d MB; %s"
            .formatted(
                time,
                run.sends(),
                run.sends() == 1 ? "try" : "tries",
                run.riseMb(),
                ofCap,
                run.startMb(),
                run.outcome().counts()));
    out.print(Problems.commonest(run.outcome().problems().stream()));
    out.flush();
  }

  /** Both runs were checked against the same rows, so two right answers are equal. */
  void equality(Run levee, Run whole) {
    line("equals the whole", equalityOf(levee, whole));
  }

  private static String equalityOf(Run levee, Run whole) {
    var ours = levee.outcome().verdicts();
    if (!whole.outcome().verdicts().contains(Verdict.ANSWERED)) {
      return "not compared, since the node gave no right answer";
    }
    if (ours.contains(Verdict.WRONG)) {
      return "NO";
    }
    return ours.contains(Verdict.ANSWERED) ? "yes" : "not compared, since Levee gave no answer";
  }

  void target(Target target) {
    target(target, true);
  }

  /** A target holds only for the load that it was set for. */
  void target(Target target, boolean usualLoad) {
    String verdict = (target.met() ? "met" : "MISSED") + (simulated ? " in simulation" : "");
    line("target", (usualLoad ? verdict : "not judged on this load") + ": " + target.text());
  }

  /** A dash stands for what could not be measured. */
  static String figure(double value) {
    return Double.isFinite(value) ? String.format(Locale.ROOT, "%.2f", value) : "-";
  }
}
