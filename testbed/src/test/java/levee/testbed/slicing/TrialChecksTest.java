package levee.testbed.slicing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import levee.testbed.client.RiakConnection;
import levee.testbed.measure.Attempt.Verdict;
import levee.testbed.measure.GeneratedSeries;
import levee.testbed.measure.GeneratedTable;
import levee.testbed.measure.MemoryWatch;
import levee.testbed.standin.StandIn;
import levee.testbed.standin.StandInSettings;
import org.junit.jupiter.api.Test;

/** A trial that took any reply for a good one would reward a Levee that loses rows. */
class TrialChecksTest {
  private static final GeneratedSeries SERIES =
      new GeneratedSeries(
          new GeneratedTable("rivers", 1, GeneratedTable.Layout.RIVER),
          "gauge",
          Duration.ofHours(1),
          240);

  private final Queries queries = new Queries(SERIES);

  @Test
  void oneChangedRowFailsEveryKindOfQueryAndTheReport() throws IOException {
    List<Query> kinds =
        List.of(queries.rows(50, 100), queries.firstRowsInTtb(240), queries.groupedByQuality(200));
    var report = new Report(new PrintWriter(Writer.nullWriter()), true);
    try (var node = new StandIn(new StandInSettings(StandInSettings.Limits.RAISED, 0, 1));
        var writer = new RiakConnection(node.address());
        var client = new Client(node.address())) {
      SERIES.loadUnlessPresent(writer);
      var memory = new MemoryWatch(node);
      for (Query query : kinds) {
        Client.Try right = client.ask(query);
        assertThat(right.verdict()).as(query.sql()).isEqualTo(Verdict.ANSWERED);
        report.levee("", Run.of(List.of(right), memory), Report.MB);
      }
      assertThat(report.acceptable()).isTrue();

      var changed = SERIES.table().row("gauge", SERIES.range(100, 1).fromMs(), 101);
      writer.put("rivers", List.of(changed)).requireSuccess();
      for (Query query : kinds) {
        Client.Try wrong = client.ask(query);
        assertThat(wrong.verdict()).as(query.sql()).isEqualTo(Verdict.WRONG);
        report.levee("", Run.of(List.of(wrong), memory), Report.MB);
      }
      assertThat(report.acceptable()).isFalse();
    }
  }

  @Test
  void aTargetIsMissedByAQuickRefusalAResendOrANodePastItsCap() {
    Run direct = run(600, false, ended(Verdict.ANSWERED, 1, 3));
    Client.Try quick = ended(Verdict.ANSWERED, 1, 1);
    Client.Try refused = ended(Verdict.REFUSED, 1, 0);

    assertThat(Target.protobuf(run(100, false, quick), direct).met()).isTrue();
    assertThat(Target.protobuf(run(101, false, quick), direct).met()).isFalse();
    assertThat(Target.protobuf(run(100, true, quick), direct).met()).isFalse();
    assertThat(Target.protobuf(run(100, false, ended(Verdict.ANSWERED, 2, 1)), direct).met())
        .isFalse();
    assertThat(Target.sparse(run(0, false, quick), direct).met()).isTrue();
    assertThat(Target.sparse(run(0, false, refused), direct).met()).isFalse();
    assertThat(Target.sparse(run(0, false, quick), run(0, false, refused)).met()).isFalse();
    assertThat(Target.groups(run(0, false, quick, quick), direct).met()).isTrue();
    assertThat(Target.groups(run(0, false, quick, refused), direct).met()).isFalse();
    assertThat(Target.identical(run(0, false, quick, quick), direct).met()).isTrue();
    assertThat(Target.identical(run(0, false, quick, refused), direct).met()).isFalse();
  }

  @Test
  void onlyAnswersInTheLastMinuteMeetTheSustainedTarget() {
    long endNanos = Target.SUSTAINED_LENGTH.toNanos();
    Run early = run(0, false, ended(Verdict.ANSWERED, 1, 239), ended(Verdict.REFUSED, 1, 290));
    Run late = run(0, false, ended(Verdict.ANSWERED, 1, 241));

    assertThat(Target.sustained(early, endNanos).met()).isFalse();
    assertThat(Target.sustained(late, endNanos).met()).isTrue();
  }

  private static Client.Try ended(Verdict verdict, int sends, int seconds) {
    return new Client.Try(verdict, 1, sends, seconds, Duration.ofSeconds(seconds).toNanos(), "");
  }

  private static Run run(long riseMb, boolean passedCap, Client.Try... tries) {
    return new Run(List.of(tries), 0, riseMb, passedCap);
  }

  @Test
  void aCrowdNeverDrawsTheSameStatementTwice() {
    assertThat(Stream.generate(() -> queries.drawDistinct(2).sql()).limit(300))
        .doesNotHaveDuplicates();
  }
}
