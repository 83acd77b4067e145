package levee.proxy.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import levee.protocol.result.Result;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.sql.SqlWriter;
import levee.protocol.wire.RiakError;
import levee.proxy.app.SurveyCommand;
import levee.proxy.cluster.Catalog;
import levee.proxy.cluster.RiakException;
import levee.proxy.config.HostPort;
import levee.proxy.config.TestSettings;
import levee.proxy.metrics.Metrics;
import levee.proxy.size.IndexedTables;
import levee.proxy.size.TestScans;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class SurveyTest {
  private static final long DAY = 86_400_000;

  private final AdminServer admin =
      new AdminServer(new AdminSettings(new HostPort("127.0.0.1", 0), Optional.empty()));
  private final StringWriter output = new StringWriter();

  SurveyTest() throws IOException {}

  /** The real route, with only the parts that it uses before its first count. */
  private void serveUpToTheFirstCount() throws IOException {
    Result described =
        new Result(
            TableSchema.describeColumns(), TestScans.schema(TestScans.readings(7)).describe());
    Catalog catalog =
        new Catalog(
            (node, sql) ->
                sql.equals(SqlWriter.describe("t"))
                    ? CompletableFuture.completedFuture(described)
                    : CompletableFuture.failedFuture(
                        new RiakException(
                            new RiakError(
                                0,
                                sql.equals(SqlWriter.describe("u"))
                                    ? "Table u is not active."
                                    : "overload"))),
            (schema, node) -> Optional.empty(),
            () -> 0);
    var tables =
        new IndexedTables(TestSettings.with("rows", Map.of()).rows().newIndex(), new Metrics());
    new SurveyRoute(
            new SurveyRoute.Parts(catalog, tables, null, null, null, () -> RiakVersion.TS_1_5))
        .addTo(admin);
    admin.start();
  }

  private void serve(SurveyProgress... lines) throws IOException {
    admin.route(
        "POST",
        SurveyRoute.PATH,
        request ->
            AdminResponse.lines(
                out -> {
                  for (SurveyProgress line : lines) {
                    out.accept(Json.MAPPER.writeValueAsString(line));
                  }
                }));
    admin.start();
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
    return command.execute((arguments + " --admin " + admin.address()).split(" ", -1));
  }

  @Test
  void theCommandShowsProgressTheTotalAndTheSeriesWithNoRows() throws IOException {
    serve(
        new SurveyProgress(0.5, 1, 2, 8928, List.of()),
        new SurveyProgress(1, 2, 2, 8928, List.of("other")));

    assertThat(survey("t --from 2017-03 --to 2017-03 --series s other")).isZero();
    assertThat(output.toString())
        .contains("50%", "100%", "8,928 rows in 2 series", "no rows in this range: other");
  }

  @Test
  void aSurveyThatEndsEarlyFailsTheCommand() throws IOException {
    serve(new SurveyProgress(0.5, 1, 2, 8928, List.of()));

    assertThat(survey("t --from 2017-03 --to 2017-03 --series s other")).isNotZero();
    assertThat(output.toString()).contains("the survey ended early");
  }

  @Test
  void mistakesAreNamed() throws IOException {
    serveUpToTheFirstCount();

    assertThat(survey("t --from 2017 --to 2018")).isNotZero();
    assertThat(survey("t --series s")).isNotZero();
    assertThat(survey("t --from 2018 --to 2017 --series s")).isNotZero();
    assertThat(survey("t --from 2017 --to 2018 --series s --interval 10ms")).isNotZero();
    assertThat(survey("u --from 2017 --to 2018")).isNotZero();
    assertThat(survey("v --from 2017 --to 2018")).isNotZero();

    assertThat(output.toString())
        .contains(
            "name some with --series",
            "needs both --from and --to",
            "cannot survey from '2018' to '2017'",
            "the interval must be at least 1s",
            "there is no active table named u",
            "cannot read table v: overload");
  }

  @Test
  void seriesOfSeveralColumnsAreReadByType() {
    TableSchema schema =
        TestScans.schema(
            "CREATE TABLE m (region VARCHAR NOT NULL, id SINT64 NOT NULL, time TIMESTAMP NOT NULL,"
                + " PRIMARY KEY ((region, id, QUANTUM(time, 1, 'd')), region, id, time))");

    List<List<Value>> series = SurveyScans.series(schema, "north\\, upper,7,south,8");

    assertThat(series)
        .containsExactly(
            List.of(Value.text("north, upper"), new Value.Int(7)),
            List.of(Value.text("south"), new Value.Int(8)));
    assertThat(SurveyScans.written(series.get(0))).isEqualTo("north\\, upper,7");
    assertThat(
            SurveyScans.scan(RiakVersion.TS_1_5, schema, series.get(0), "0", "1970-01-01").range())
        .isEqualTo(new TimeRange(0, DAY - 1));
    assertThatThrownBy(() -> SurveyScans.series(schema, "north"))
        .isInstanceOf(AdminException.class)
        .hasMessageContaining("region,id");
    assertThatThrownBy(() -> SurveyScans.series(schema, "north,x")).hasMessageContaining("sint64");
  }
}
