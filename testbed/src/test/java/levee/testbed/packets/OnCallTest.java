package levee.testbed.packets;

import static levee.testbed.packets.Packets.query;
import static levee.testbed.packets.Packets.refusal;
import static levee.testbed.packets.Rig.await;
import static levee.testbed.packets.Rig.select;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import levee.protocol.wire.RiakError;
import levee.proxy.admin.Json;
import levee.testbed.client.Reply;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the operator can see of queries, and do to them. */
class OnCallTest extends RigTest {
  private static final String FORM =
      "SELECT * FROM flow WHERE station = ? AND time >= ? AND time < ?";
  private static final long MONTH_MS = 30 * Rig.DAY_MS;

  /** Its slices go one at a time, since it may stop early. */
  private static final String SLICED =
      select("b", 0, 40 * MONTH_MS).replace("*", "time, level") + " ORDER BY time LIMIT 1100";

  @TempDir Path directory;

  private final List<Wire> clients = new ArrayList<>();
  private final CountDownLatch released = new CountDownLatch(1);

  @AfterEach
  void hangUp() {
    released.countDown();
    clients.forEach(Wire::close);
  }

  private void start(String rules, String... more) throws IOException {
    rig(1).withRows(200).withFile(directory.resolve("levee.yaml"));
    rig.load("flow", Rig.rows("b", 0, Rig.DAY_MS, 1200));
    write(rules);
    rig.start(more);
  }

  private void write(String rules) throws IOException {
    Files.writeString(
        directory.resolve("levee.yaml"),
        "max_wait: 1m\nadmission: {workers: 1, waiting_places: 0}\n" + rules);
  }

  private void startRoomy(String rules) throws IOException {
    start(rules, "budget", "100GB");
  }

  private void reload(String rules) throws IOException {
    write(rules);
    rig.levee().reload(rig.settings("budget", "100GB"));
  }

  private Wire send(String sql) throws IOException {
    Wire client = rig.connect();
    clients.add(client);
    client.send(query(sql));
    return client;
  }

  private Reply ask(String sql) throws IOException {
    return send(sql).receive();
  }

  private JsonNode get(String route) throws Exception {
    var answer = rig.admin().get("/api/v1/" + route);
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    return Json.MAPPER.readTree(answer.body());
  }

  private JsonNode why(String message) throws Exception {
    return get("verdicts/" + message.replaceAll("(?s).*\\[id (\\w+)]", "$1"));
  }

  private int cancel(JsonNode query) throws Exception {
    return rig.admin().delete("/api/v1/queries/" + query.get("id").asText()).statusCode();
  }

  /** Sends a query, and returns once the node holds the first such request. */
  private Wire hold(String sql, Predicate<Tap.Visit> which) throws Exception {
    CountDownLatch held = new CountDownLatch(1);
    rig.on(
        Tap.first(which),
        visit -> {
          held.countDown();
          released.await();
          visit.pass();
        });
    Wire client = send(sql);
    await(() -> held.getCount() == 0);
    return client;
  }

  private Wire occupyTheWorker() throws Exception {
    // Once its rows are counted, no slow probe can have it sliced.
    rig.explain("", select(200));
    return hold(select(4), visit -> visit.mentions(select(4)));
  }

  private Wire enqueue(String sql) throws Exception {
    double before = waiting();
    Wire client = send(sql);
    await(() -> waiting() == before + 1);
    return client;
  }

  private double waiting() throws Exception {
    return rig.metric("levee_queries_waiting") + rig.metric("levee_joined_queries");
  }

  private static boolean isSlice(Tap.Visit visit) {
    return visit.mentions("level");
  }

  @Test
  void aWaitingQueryIsCancelledButOneSentWholeIsNot() throws Exception {
    startRoomy("");
    Wire whole = occupyTheWorker();
    Wire waiting = enqueue(select(7));

    JsonNode top = get("queries");
    assertThat(top.findValuesAsText("sql")).containsExactly(select(4), select(7));
    assertThat(top.findValuesAsText("state")).containsExactly("running", "waiting");
    assertThat(top.get(0).get("node").asText()).endsWith(":" + rig.tap(0).address().getPort());
    assertThat(top.get(0).get("predicted_bytes").asLong()).isPositive();
    assertThat(cancel(top.get(0))).isEqualTo(409);
    assertThat(cancel(top.get(1))).isEqualTo(200);
    assertThat(why(refusal(waiting.receive(), RiakError.SUBMIT)).get("reason").asText())
        .isEqualTo("cancelled");
    assertThat(cancel(top.get(1))).isEqualTo(404);

    released.countDown();
    assertThat(whole.receive().rows()).isEqualTo(4);
    assertThat(waiting.ask(query(select(5))).rows()).isEqualTo(5);
    assertThat(rig.visits(visit -> visit.mentions(select(7)))).isEmpty();
    await(() -> get("queries").isEmpty());
  }

  @Test
  void aSlicedQueryShowsItsProgressAndSendsNoMoreOnceCancelled() throws Exception {
    startRoomy("");
    AtomicInteger slices = new AtomicInteger();
    Wire client = hold(SLICED, visit -> isSlice(visit) && slices.incrementAndGet() == 2);
    await(() -> get("queries").get(0).get("rows_read").asLong() > 0);

    JsonNode query = get("queries").get(0);
    assertThat(query.get("state").asText()).isEqualTo("slicing");
    assertThat(query.get("progress").asDouble()).isStrictlyBetween(0.0, 1.0);
    assertThat(cancel(query)).isEqualTo(200);
    assertThat(refusal(client.receive(), RiakError.SUBMIT)).contains("cancelled");

    client.send(query(select(5)));
    released.countDown();
    assertThat(client.receive().rows()).isEqualTo(5);
    await(() -> rig.metric("levee_sliced_queries") + rig.metric("levee_spool_bytes") == 0);
    assertThat(rig.visits(OnCallTest::isSlice)).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void oneOfIdenticalQueriesIsCancelledAndHangsUpWithoutTheOther(int which) throws Exception {
    startRoomy("");
    occupyTheWorker();
    List<Wire> sharing = List.of(enqueue(SLICED), enqueue(SLICED));
    JsonNode top = get("queries");
    assertThat(top.findValuesAsText("shared")).containsExactly("false", "false", "true");

    assertThat(cancel(top.get(1 + which))).isEqualTo(200);
    assertThat(refusal(sharing.get(which).receive(), RiakError.SUBMIT)).contains("cancelled");
    sharing.get(which).close();
    await(() -> rig.metric("levee_client_connections") == 2);
    released.countDown();

    try (Wire direct = rig.connectDirectly()) {
      assertThat(sharing.get(1 - which).receive()).isEqualTo(direct.ask(query(SLICED)));
    }
    await(() -> rig.metric("levee_spool_bytes") == 0);
  }

  @Test
  void everyRefusalOfABurstIsExplainedAfterARestart() throws Exception {
    String[] settings = {"state_dir", directory.resolve("state").toString(), "budget", "100GB"};
    start("rules: [{max_rows: 50}]", settings);
    rig.explain("", select(200));
    Wire client = send(select(200));
    List<String> errors = new ArrayList<>();
    errors.add(refusal(client.receive(), RiakError.RESULT_TOO_BIG));
    for (int i = 1; i < 120; i++) {
      errors.add(
          refusal(client.ask(query(select(200) + " -- try " + i)), RiakError.RESULT_TOO_BIG));
    }
    rig.levee().close();
    rig.start(settings);

    for (int i = 1; i < 120; i++) {
      assertThat(why(errors.get(i)).get("sql").asText()).endsWith("try " + i);
    }
    JsonNode first = why(errors.get(0));
    assertThat(List.of("client", "table", "reason", "form", "predicted_rows", "from_ms"))
        .map(field -> first.get(field).asText())
        .containsExactly("127.0.0.1", "flow", "row_cap", FORM, "200", "" + Rig.START_MS);
    assertThat(first.get("predicted_bytes").asLong())
        .isPositive()
        .isLessThan(first.get("available_bytes").asLong());
    assertThat(rig.admin().get("/api/v1/verdicts/none").statusCode()).isEqualTo(404);
  }

  @Test
  void aFormFromTheDigestsIsDeniedByAReloadAndOtherFormsAreNot() throws Exception {
    startRoomy("");
    Wire client = send(select(10));
    client.receive();
    client.ask(query(select(20).replace("SELECT", "select ")));
    String id = get("digests").get(0).get("id").asText();

    reload("rules: [{form: [" + id + "], deny: on}]");
    assertThat(refusal(client.ask(query(select(30))), RiakError.SUBMIT)).contains("a rule denies");
    assertThat(client.ask(query(select(40).replace("*", "level"))).rows()).isEqualTo(40);
    assertThat(rig.explain("", select(1)).get("reason").asText()).isEqualTo("denied");

    await(() -> get("digests").size() == 2);
    JsonNode denied = get("digests?sort=calls").get(0);
    assertThat(List.of("id", "form", "table", "calls", "refusals", "rows"))
        .map(field -> denied.get(field).asText())
        .containsExactly(id, FORM, "flow", "3", "1", "30");
    assertThat(get("digests?sort=rows&limit=1").findValuesAsText("rows")).containsExactly("40");
    assertThat(get("digests?by=table").findValuesAsText("id")).containsExactly("flow");
    assertThat(get("digests?by=client").findValuesAsText("calls")).containsExactly("4");
    assertThat(rig.admin().get("/api/v1/digests?sort=size").body()).contains("bytes, calls");
    assertThatThrownBy(() -> reload("rules: [{form: [SELECT]}]"))
        .hasMessageContainingAll("rules[0].form", "levee digests");
  }

  @Test
  void aRuleSetsTheModeOfItsTableAndALaterOneLiftsADenial() throws Exception {
    startRoomy("mode: observe\nrules: [{deny: on}, {table: [other], mode: enforce}]");
    assertThat(ask(select(10)).rows()).isEqualTo(10);
    assertThat(get("digests").get(0).get("would_refuse").asLong()).isEqualTo(1);

    reload(
        "mode: observe\nrules: [{client: [127.0.0.0/8], deny: on}, {table: [flow], mode: enforce}]");
    assertThat(refusal(ask(select(10)), RiakError.SUBMIT)).contains("a rule denies");

    reload("rules: [{table: [flow], deny: on}, {client: [127.0.0.1], deny: off}]");
    assertThat(ask(select(10)).rows()).isEqualTo(10);

    reload("rules: [{table: [flow], mode: observe, max_rows: 1}]");
    assertThat(ask(select(10)).rows()).isEqualTo(10);
  }

  @Test
  void aClientAtItsLimitIsRefusedUntilOneOfItsQueriesEnds() throws Exception {
    startRoomy("rules: [{max_concurrent: 2}]");
    Wire first = occupyTheWorker();
    Wire second = enqueue(select(5));

    assertThat(refusal(ask(select(6)), RiakError.SUBMIT)).contains("concurrent queries to 2");
    released.countDown();
    assertThat(first.receive().rows() + second.receive().rows()).isEqualTo(9);
    await(() -> get("queries").isEmpty());
    assertThat(ask(select(6)).rows()).isEqualTo(6);
  }
}
