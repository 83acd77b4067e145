package levee.proxy.admin;

import static levee.proxy.size.Bench.DAY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.wire.RiakError;
import levee.proxy.app.SurveyCommand;
import levee.proxy.cluster.RiakException;
import levee.proxy.config.HostPort;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class SurveyTest {
  private static final long MARCH = Instant.parse("2017-03-01T00:00:00Z").toEpochMilli();

  private final Bench bench = new Bench(Bench.readings(7), 300_000_000);
  private final AdminServer admin =
      new AdminServer(new AdminSettings(new HostPort("127.0.0.1", 0), Optional.empty()));
  private final StringWriter output = new StringWriter();

  SurveyTest() throws IOException {
    new SurveyRoute(
            bench.predictor,
            table ->
                table.equals("t")
                    ? CompletableFuture.completedFuture(bench.node.schema)
                    : CompletableFuture.failedFuture(
                        new RiakException(new RiakError(0, "not active"))),
            bench.caller())
        .addTo(admin);
    admin.start();
    bench.node.add(MARCH - DAY, MARCH + 40 * DAY, 300_000);
  }

  @AfterEach
  void stop() {
    admin.close();
  }

  private int survey(String arguments) {
    CommandLine command =
        new CommandLine(new SurveyCommand())
            .setOut(new PrintWriter(output, true))
            .setErr(new PrintWriter(output, true));
    String[] words = (arguments + " --admin " + admin.address()).split(" ", -1);
    var exit =
        CompletableFuture.supplyAsync(
            () -> command.execute(words), task -> new Thread(task).start());
    bench.serveUntil(exit);
    return exit.join();
  }

  @Test
  void countsAheadSoThatQueriesNeedNot() {
    assertThat(survey("t --from 2017-03 --to 2017-03 --series s other")).isZero();

    assertThat(output.toString()).contains("100%", "8,928 rows in 2 series");
    bench.node.asked.clear();
    assertThat(bench.predict(bench.scan(MARCH, MARCH + 31 * DAY)).rows()).isEqualTo(8928);
    assertThat(bench.node.asked).isEmpty();
  }

  @Test
  void recountsTheSeriesAlreadySeenInWindowsOfTheInterval() {
    bench.predict(bench.scan(MARCH, MARCH + 2 * DAY));
    bench.node.add(MARCH, MARCH + 2 * DAY, 100_000);
    bench.node.asked.clear();

    assertThat(survey("t --from " + MARCH + " --to 2017-03-02 --interval 1h")).isZero();

    assertThat(output.toString()).contains("1,728 rows in 1 series");
    assertThat(bench.node.asked)
        .extracting(scan -> Objects.requireNonNull(scan.range()))
        .allSatisfy(range -> assertThat(range.toMs() - range.fromMs()).isLessThan(3_600_000));
  }

  @Test
  void mistakesAreNamed() {
    assertThat(survey("t --from 2017 --to 2018")).isNotZero();
    assertThat(survey("t --series s")).isNotZero();
    assertThat(survey("t --from 2018 --to 2017 --series s")).isNotZero();
    assertThat(survey("u --from 2017 --to 2018")).isNotZero();

    assertThat(output.toString())
        .contains(
            "name some with --series",
            "needs both --from and --to",
            "cannot survey from '2018' to '2017'",
            "cannot read table u: not active");
  }

  @Test
  void aFailedCountFailsTheSurvey() {
    bench.node.fault = scan -> new RiakException(new RiakError(0, "permission denied"));

    assertThat(survey("t --from 2017-03-01 --to 2017-03-01 --series s")).isNotZero();
    assertThat(output.toString()).contains("a count failed: permission denied");
  }

  @Test
  void seriesOfSeveralColumnsAreReadByType() {
    TableSchema schema =
        Bench.schema(
            "CREATE TABLE m (region VARCHAR NOT NULL, id SINT64 NOT NULL, time TIMESTAMP NOT NULL,"
                + " PRIMARY KEY ((region, id, QUANTUM(time, 1, 'd')), region, id, time))");

    List<List<Value>> series = SurveyScans.series(schema, "north\\, upper,7,south,8");

    assertThat(series)
        .containsExactly(
            List.of(Value.text("north, upper"), new Value.Int(7)),
            List.of(Value.text("south"), new Value.Int(8)));
    assertThat(SurveyScans.scan(schema, series.get(0), "0", "1970-01-01").range())
        .isEqualTo(new TimeRange(0, DAY - 1));
    assertThatThrownBy(() -> SurveyScans.series(schema, "north"))
        .isInstanceOf(AdminException.class)
        .hasMessageContaining("region,id");
    assertThatThrownBy(() -> SurveyScans.series(schema, "north,x")).hasMessageContaining("sint64");
  }
}
