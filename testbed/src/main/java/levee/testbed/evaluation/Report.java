package levee.testbed.evaluation;

import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import levee.testbed.evaluation.Outages.Outcome;
import org.apache.commons.csv.CSVFormat;

/** The findings as text. */
final class Report {
  private Report() {}

  static String markdown(Findings findings) {
    Table table = findings.table();
    var text = new StringBuilder();
    text.append(
        format(
            "%s node. %,d rows of %d columns, %d stations, %d-day quantum. %d test queries at %d headrooms.\n\n",
            findings.simulated() ? "SIMULATED" : "Real",
            table.rows(),
            table.columns().size(),
            table.series().size(),
            table.quantumDays(),
            findings.tests().size(),
            findings.headrooms()));
    text.append(
        """
        | guard | training queries | dangerous, refused | dangerous, admitted | safe, refused \
        | safe, admitted | sensitivity | specificity | failures | availability |
        |---|--:|--:|--:|--:|--:|--:|--:|--:|--:|
        """);
    for (Findings.Row row : findings.rows()) {
      Score score = row.score();
      text.append(
          format(
              "| %s | %,d | %d | %d | %d | %d | %s | %s | %d | %s |\n",
              row.guard(),
              row.trainingQueries(),
              score.dangerousRefused(),
              score.dangerousAdmitted(),
              score.safeRefused(),
              score.safeAdmitted(),
              percent(score.sensitivity()),
              percent(score.specificity()),
              score.failures(),
              percent(score.availability(findings.repair()))));
    }
    Score levee = findings.levee();
    Findings.Months months = findings.months();
    return text
        + format(
            """

            - Repair: %.1f s, %s.
            - Levee's row estimates within 10%% plus one quantum's rows: %s.
            - Levee was sent each query, and transcodes: for it, dangerous goes by the peak in TTB.
            - The node passed its cap under %d of the %d queries that Levee admitted, and under %d \
            that it refused.
            """,
            findings.repair().toMillis() / 1000.0,
            findings.repairs().isEmpty()
                ? "assumed"
                : "the mean of " + findings.repairs().size() + " restarts after a kill",
            percent(closeRowEstimates(findings)),
            levee.failuresWhenAdmitted(),
            levee.dangerousAdmitted() + levee.safeAdmitted(),
            levee.failures() - levee.failuresWhenAdmitted())
        + (months == null ? "" : monthByMonth(months));
  }

  private static String monthByMonth(Findings.Months months) {
    return format(
        "- Month by month with %d MiB free, unguarded: %s. Through Levee: %s.\n",
        months.headroomBytes() >> 20, outcomes(months.unguarded()), outcomes(months.guarded()));
  }

  /** Each test query beside what {@code explain} made of it. */
  static String predictions(Findings findings) {
    var text = new StringBuilder("encoding,sql,rows,levee_rows,peak_bytes,levee_bytes\n");
    for (int i = 0; i < findings.tests().size(); i++) {
      Measured test = findings.tests().get(i);
      LeveeAdmin.Estimate estimate = findings.estimates().get(i);
      Query query = test.query();
      text.append(
              CSVFormat.DEFAULT.format(
                  query.encoding(),
                  query.sql(),
                  query.workload().rowsMatched(),
                  estimate.rows(),
                  test.peakBytes(),
                  estimate.bytes()))
          .append('\n');
    }
    return text.toString();
  }

  private static double closeRowEstimates(Findings findings) {
    return IntStream.range(0, findings.tests().size())
        .map(
            i -> {
              var truth = findings.tests().get(i).query().workload();
              long error = Math.abs(findings.estimates().get(i).rows() - truth.rowsMatched());
              return error <= truth.rowsMatched() / 10 + truth.rowsPerQuantum() ? 1 : 0;
            })
        .average()
        .orElseThrow();
  }

  private static String outcomes(List<Outages.Step> steps) {
    return format(
        "%d answered, %d refused, %d failures",
        count(steps, Outcome.ANSWERED),
        count(steps, Outcome.REFUSED),
        count(steps, Outcome.FAILED));
  }

  private static long count(List<Outages.Step> steps, Outcome outcome) {
    return steps.stream().filter(step -> step.outcome() == outcome).count();
  }

  private static String percent(double share) {
    return Double.isNaN(share) ? "n/a" : format("%.1f%%", 100 * share);
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
  private static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }
}
