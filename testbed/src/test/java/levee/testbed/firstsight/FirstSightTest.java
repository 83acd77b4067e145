package levee.testbed.firstsight;

import static levee.protocol.wire.Encoding.PROTOBUF;
import static levee.protocol.wire.Encoding.TTB;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import levee.protocol.schema.TimeRange;
import levee.testbed.client.RiakConnection;
import levee.testbed.measure.Attempt;
import levee.testbed.measure.Attempt.Verdict;
import levee.testbed.measure.GeneratedSeries;
import levee.testbed.measure.GeneratedTable;
import levee.testbed.measure.MemoryWatch;
import levee.testbed.measure.Outcome;
import levee.testbed.standin.StandIn;
import levee.testbed.standin.StandInSettings;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FirstSightTest {
  private static final GeneratedSeries SERIES =
      new GeneratedSeries(
          new GeneratedTable("rivers", 7, GeneratedTable.Layout.RIVER),
          "gauge",
          Duration.ofMinutes(5),
          1500);
  private static final String EVERYTHING = SERIES.select("*", SERIES.span());

  private StandIn node;

  @BeforeEach
  void start() throws IOException {
    node = new StandIn(new StandInSettings(StandInSettings.Limits.RAISED, 0, 1));
    try (var connection = new RiakConnection(node.address())) {
      SERIES.loadUnlessPresent(connection);
    }
  }

  @AfterEach
  void stop() {
    node.close();
  }

  @Test
  void aReplyIsRightOnlyIfItHoldsTheGeneratedRows() throws IOException {
    Attempt attempt = Attempt.send(node.address(), PROTOBUF, EVERYTHING);

    assertThat(attempt.against(() -> SERIES.rows(SERIES.span()))).isEqualTo(Verdict.ANSWERED);
    assertThat(attempt.against(() -> SERIES.rows(SERIES.firstRows(1499)))).isEqualTo(Verdict.WRONG);
    assertThat(attempt.against(Attempt.send(node.address(), TTB, EVERYTHING)))
        .isEqualTo(Verdict.WRONG);
  }

  @Test
  void theExpectedAnswersToLimitQueriesAreTheStandIns() throws IOException {
    for (LimitQuery query : LimitQuery.values()) {
      Attempt attempt = Attempt.send(node.address(), TTB, query.sql(SERIES));
      assertThat(attempt.against(() -> query.answer(SERIES)))
          .as(query.title())
          .isEqualTo(Verdict.ANSWERED);
    }
  }

  @Test
  void aNodeThatPassesItsCapIsNotAcceptable() throws IOException {
    node.setHeadroom(1_000_000);
    var memory = new MemoryWatch(node);
    Attempt attempt = Attempt.send(node.address(), PROTOBUF, EVERYTHING);
    var outcome =
        Outcome.of(List.of(attempt), List.of(attempt.against(List::of)), memory.passedCap());

    assertThat(outcome.acceptable()).isFalse();
    assertThat(outcome.text()).isEqualTo("THE NODE PASSED ITS CAP; FAILED (the connection failed)");
  }

  @Test
  void noTwoHarmlessQueriesShareASeries() {
    assertThat(HarmlessKind.ALL.stream().flatMap(kind -> kind.series(40).stream()))
        .extracting(GeneratedSeries::station)
        .doesNotHaveDuplicates();
  }

  @Test
  void findsTheRangeThatARefusalSuggests() {
    assertThat(
            SevenYears.suggestedRange(
                "levee: too large. This range would fit: a to b (5 to 9). [id 1]"))
        .contains(new TimeRange(5, 9));
    assertThat(SevenYears.suggestedRange("levee: too large. Ask for fewer rows.")).isEmpty();
  }
}
