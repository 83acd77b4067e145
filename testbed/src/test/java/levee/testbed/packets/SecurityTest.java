package levee.testbed.packets;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static levee.testbed.packets.Packets.bulky;
import static levee.testbed.packets.Packets.error;
import static levee.testbed.packets.Packets.frame;
import static levee.testbed.packets.Packets.ping;
import static levee.testbed.packets.Packets.query;
import static levee.testbed.packets.Packets.refusal;
import static levee.testbed.packets.Rig.await;
import static levee.testbed.packets.Rig.select;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocket;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.Logins;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.RiakError;
import levee.testbed.client.Puts;
import levee.testbed.client.Reply;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A secured cluster, through a Levee that terminates TLS. */
class SecurityTest extends RigTest {
  private static Identity loopback;
  private static Identity elsewhere;

  private SecuredNode node;

  @BeforeAll
  static void makeCertificates(@TempDir Path folder) throws Exception {
    loopback = Identity.create(folder, "ip:127.0.0.1");
    elsewhere = Identity.create(folder, "dns:elsewhere.example");
  }

  private static String[] secured(Identity nodeCa, String... more) {
    List<String> settings =
        new ArrayList<>(
            List.of(
                "security.cert_file", loopback.certFile().toString(),
                "security.key_file", loopback.keyFile().toString(),
                "security.node_ca_file", nodeCa.certFile().toString(),
                "security.user", "levee",
                "security.password", "levee-secret"));
    settings.addAll(List.of(more));
    return settings.toArray(String[]::new);
  }

  private void start(int rows, String... more) throws IOException {
    node = new SecuredNode(rig(1).withRows(rows), loopback);
    rig.start(secured(loopback, more));
  }

  private static ByteBuf login(String user, String password) {
    return Unpooled.wrappedBuffer(Logins.frame(ByteString.copyFromUtf8(user), password));
  }

  private Wire inTls() throws IOException {
    Wire plain = rig.connect();
    assertThat(plain.ask(frame(MessageCode.START_TLS)).code()).isEqualTo(MessageCode.START_TLS);
    return new Wire(loopback.handshake(plain.socket(), true));
  }

  private Wire as(String user) throws IOException {
    Wire client = inTls();
    assertThat(client.ask(login(user, user + "-secret")).code()).isEqualTo(Logins.CODE + 1);
    return client;
  }

  @Test
  void aReloadReadsCertificatesThatChangedInPlaceAndRejectsHalfAPair(@TempDir Path folder)
      throws Exception {
    Path cert = Files.copy(elsewhere.certFile(), folder.resolve("cert"));
    Path key = Files.copy(elsewhere.keyFile(), folder.resolve("key"));
    String[] settings =
        secured(
            loopback,
            "security.cert_file",
            cert.toString(),
            "security.key_file",
            key.toString(),
            "security.node_ca_file",
            cert.toString());
    node = new SecuredNode(rig(1).withRows(1), loopback);
    rig.launch(settings).awaitState(rig.tap(0), "down");

    Files.copy(loopback.certFile(), cert, REPLACE_EXISTING);
    assertThatThrownBy(() -> rig.levee().reload(rig.settings(settings)))
        .hasMessageContaining("security.key_file is not the key of security.cert_file");
    assertThatThrownBy(this::inTls).isInstanceOf(SSLException.class);

    Files.copy(loopback.keyFile(), key, REPLACE_EXISTING);
    rig.levee().reload(rig.settings(settings));
    rig.awaitState(rig.tap(0), "healthy");
    try (Wire client = as("ann")) {
      rig.levee().reload(rig.settings(settings));
      assertThat(client.ask(query(select(1))).error()).isNull();
    }
  }

  @Test
  void aRestartedNodeIsCheckedByItsPlansIfTheAccountMayNotReadObjects() throws Exception {
    start(1);
    try (Wire client = as("ann")) {
      assertThat(client.ask(query(select(1))).error()).isNull();
    }
    rig.tap(0).kill();
    rig.awaitState(rig.tap(0), "down");
    rig.on(
        visit -> visit.code() == MessageCode.GET,
        visit -> visit.levee().send(error(0, "Permission denied", Encoding.PROTOBUF)));
    rig.on(
        visit -> visit.code() == MessageCode.TS_COVERAGE,
        visit ->
            visit
                .levee()
                .send(
                    error(
                        0,
                        "Error processing incoming message: {error,no_primaries_available}",
                        Encoding.PROTOBUF)));

    rig.tap(0).revive();
    rig.awaitState(rig.tap(0), "starting");

    rig.on(visit -> visit.code() == MessageCode.TS_COVERAGE, Tap.Visit::pass);
    rig.awaitState(rig.tap(0), "healthy");
  }

  static List<String> conversations() throws IOException {
    return Recording.names().stream().filter(name -> name.startsWith("security-")).toList();
  }

  @ParameterizedTest
  @MethodSource("conversations")
  void theClientGetsWhatRiakSent(String name) throws Exception {
    start(1, Rig.relaying());
    rig.create(ReplayTest.recordedTable("erl_ttb"));
    List<Recording.Step> steps = Recording.load(name).steps();
    List<ByteBuf> acceptedLogins =
        steps.stream()
            .filter(step -> step.replies.contains(frame(Logins.CODE + 1)))
            .map(step -> step.request)
            .toList();
    var current = new AtomicReference<>(steps.get(0));
    rig.on(
        visit ->
            (visit.code() == Logins.CODE || "recorded".equals(node.userOf(visit)))
                && visit.request().equals(current.get().request),
        visit -> visit.levee().send(current.get().replies.toArray(ByteBuf[]::new)));
    rig.on(
        visit -> node.userOf(visit) == null && acceptedLogins.contains(visit.request()),
        visit -> node.admit(visit, "recorded"));
    for (Random cuts : new Random[] {null, new Random(1)}) {
      Wire client = rig.connect();
      for (Recording.Step step : steps) {
        current.set(step);
        ReplayTest.send(client, List.of(step.request), cuts);
        for (ByteBuf recorded : step.replies) {
          assertThat(client.receive().frame()).isEqualTo(recorded);
        }
        if (Frames.code(step.replies.get(0)) == MessageCode.START_TLS) {
          client = new Wire(loopback.handshake(client.socket(), true));
        }
        if (step.closes) {
          assertThat(client.endsHere()).isTrue();
        }
      }
      client.close();
    }
  }

  @Test
  void queriesAndTheirProbesRunAsTheClient() throws Exception {
    start(50_000, "budget", "100MB");
    try (Wire client = as("ann")) {
      assertThat(client.ask(query(Encoding.PROTOBUF, select(5000))).rows()).isEqualTo(5000);
      refusal(client.ask(query(select(50_000))), RiakError.RESULT_TOO_BIG);

      assertThat(((SSLSocket) client.socket()).getSession().getProtocol()).isEqualTo("TLSv1.3");
    }
    assertThat(rig.visits(visit -> visit.mentions("SELECT") && visit.mentions(" 14")))
        .extracting(node::userOf)
        .containsOnly("ann");
    assertThat(node.offered)
        .isNotEmpty()
        .allMatch(algorithm -> algorithm.matches("SHA\\d+with(RSA|ECDSA)"));
    await(() -> rig.admin().get("/ready").statusCode() == 200);
  }

  @Test
  void aNodeMayHaveAnEllipticCurveKey(@TempDir Path folder) throws Exception {
    Identity elliptic = Identity.create(folder, "ip:127.0.0.1", "EC");
    node = new SecuredNode(rig(1).withRows(10), elliptic);
    rig.start(secured(elliptic));

    try (Wire client = inTls()) {
      assertThat(client.ask(login("ann", "ann-secret")).error()).isNull();
      assertThat(client.ask(query(select(10))).rows()).isEqualTo(10);
    }
  }

  @Test
  void aReplacedConnectionIsLoggedInAsTheSameUser() throws Exception {
    start(10);
    rig.tap(0)
        .once(
            visit -> visit.mentions(select(3)),
            visit -> visit.levee().send(error(RiakError.TIMEOUT, "no response", Encoding.TTB)));
    try (Wire ann = as("ann");
        Wire bob = as("bob")) {
      assertThat(ann.ask(query(select(3))).error().code()).isEqualTo(RiakError.TIMEOUT);
      assertThat(bob.ask(query(select(4))).rows()).isEqualTo(4);
      assertThat(ann.ask(query(select(5))).rows()).isEqualTo(5);
    }
    assertThat(rig.visits(visit -> visit.mentions(select(4))))
        .extracting(node::userOf)
        .containsExactly("bob");
    assertThat(rig.visits(visit -> visit.mentions(select(5))))
        .extracting(node::userOf)
        .containsExactly("ann");
  }

  @Test
  void neitherLargeRepliesNorPutsCostANewLoginUntilTheConnectionHasRested() throws Exception {
    start(5000, "budget", "100MB");
    Reply large;
    try (Wire direct = rig.connectDirectly()) {
      large = direct.ask(query(Encoding.PROTOBUF, select(5000)));
    }
    rig.on(visit -> visit.mentions("SHOW"), visit -> visit.levee().send(large.frame()));
    ByteBuf show = query(Encoding.PROTOBUF, "SHOW TABLES");
    try (Wire client = as("ann")) {
      client.send(show, Puts.ttb("flow", List.of(Rig.row("b", 0))), show);
      assertThat(client.receive()).isEqualTo(large);
      client.receive().requireSuccess();
      assertThat(client.receive()).isEqualTo(large);

      List<Tap.Visit> logins = rig.visits(visit -> visit.mentions("ann-secret"));
      assertThat(logins).hasSize(1);
      await(logins.get(0).connection()::ended);
      assertThat(client.ask(show)).isEqualTo(large);
    }
  }

  @Test
  void usersShareNeitherAnExecutionNorAConnection() throws Exception {
    start(
        5,
        "budget",
        "100GB",
        "threads",
        "1",
        "admission.workers",
        "1",
        "admission.waiting_places",
        "0",
        "max_wait",
        "1m");
    CountDownLatch release = new CountDownLatch(1);
    rig.on(
        visit -> visit.request().equals(query(select(4))),
        visit -> {
          release.await();
          visit.pass();
        });
    try (Wire holds = as("ann");
        Wire ann = as("ann");
        Wire bob = as("bob")) {
      holds.send(query(select(4)));
      await(() -> !rig.visits(visit -> visit.request().equals(query(select(4)))).isEmpty());
      ann.send(query(select(5)));
      bob.send(query(select(5)));
      await(() -> rig.metric("levee_queries_waiting") == 2);
      release.countDown();
      assertThat(ann.receive().rows()).isEqualTo(5);
      assertThat(bob.receive().rows()).isEqualTo(5);
    }
    List<Tap.Visit> asked = rig.visits(visit -> visit.request().equals(query(select(5))));
    assertThat(asked).extracting(node::userOf).containsExactlyInAnyOrder("ann", "bob");
    await(() -> asked.stream().allMatch(visit -> visit.connection().ended()));
  }

  @Test
  void aUserWithoutPermissionLearnsNothingAndCausesNoCount() throws Exception {
    start(50_000, "budget", "100MB");
    node.withhold("eve", "SELECT", "riak_ts.query_select");
    try (Wire eve = as("eve")) {

      for (String sql :
          List.of(
              select(50_000),
              select(40_000),
              select(1).replace("*", "missing"),
              select(1L << 40))) {
        Reply reply = eve.ask(query(sql));

        assertThat(reply.code()).isEqualTo(MessageCode.ERROR);
        assertThat(reply.error().message()).startsWith("Permission denied: User 'eve'");
      }
    }
    assertThat(rig.visits(visit -> visit.mentions("COUNT"))).isEmpty();
  }

  @Test
  void nothingFromAStrangerReachesANodeOrTakesMemory() throws Exception {
    start(1);
    try (Wire client = inTls()) {
      for (ByteBuf request : List.of(query(select(1)), bulky(MessageCode.PUT, 3_000_000))) {
        assertThat(client.ask(request).error().message()).endsWith("please authenticate first");
      }
    }
    assertThat(rig.visits(visit -> visit.mentions("flow") || visit.code() == MessageCode.PUT))
        .isEmpty();
  }

  @Test
  void plainBytesBehindStartTlsEndTheConnection() throws Exception {
    start(1);
    try (Wire client = rig.connect()) {
      client.send(frame(MessageCode.START_TLS), login("eve", "eve-secret"));

      assertThat(client.endsHere()).isTrue();
    }
    assertThat(rig.visits(visit -> visit.mentions("eve-secret"))).isEmpty();
  }

  @Test
  void theDefaultZoneIsFoundWithoutExplainWhichRiakCannotGrant() throws Exception {
    start(100);
    node.withhold("levee", "EXPLAIN", "riak_ts.query_explain");
    // The stand-in is in UTC, so this plays a cluster at +05:30.
    rig.on(
        visit -> visit.code() == MessageCode.TS_COVERAGE,
        visit -> {
          String asked = visit.request().toString(StandardCharsets.ISO_8859_1);
          byte[] shifted = asked.replace("T12:00", "T06:30").getBytes(StandardCharsets.ISO_8859_1);
          new Tap.Visit(Unpooled.wrappedBuffer(shifted), visit.connection()).pass();
        });
    String sql = "SELECT * FROM flow WHERE station = 'a' AND time = '2017-03-14 05:30:00'";

    assertThat(rig.explain("", sql).get("from_ms").asLong()).isEqualTo(Rig.START_MS);
  }

  @Test
  void aMissingGrantOfTheServiceAccountIsNamed() throws Exception {
    start(1);
    node.withhold("levee", "DESCRIBE", "riak_ts.describe_table");
    try (Wire client = as("ann")) {
      assertThat(refusal(client.ask(query(select(1))), RiakError.SUBMIT))
          .contains("service account lacks the grant riak_ts.describe_table");
    }
  }

  @Test
  void nobodyGetsInAsAUserWhomRiakTrustsFromLeveesAddress() throws Exception {
    start(1);
    node.trusted.add("admin");

    try (Wire client = inTls()) {
      assertThat(refusal(client.ask(login("admin", "guess")), 0)).contains("any password");
      assertThat(client.ask(ping()).error().message()).endsWith("please authenticate first");
    }
  }

  @Test
  void aLoginWaitsForTheCheckHoweverSlowThatIs() throws Exception {
    start(1, "upstream.ping_interval", "100ms");
    node.trusted.add("admin");
    rig.on(
        visit -> visit.code() == Logins.CODE && visit.mentions("admin") && !visit.mentions("guess"),
        visit -> {
          int pings = rig.visits(each -> each.code() == MessageCode.PING).size();
          await(() -> rig.visits(each -> each.code() == MessageCode.PING).size() > pings + 15);
          node.admit(visit, "admin");
        });
    try (Wire client = inTls()) {
      client.send(login("admin", "guess"), query(select(1)));
      assertThat(refusal(client.receive(), 0)).contains("any password");
      assertThat(client.receive().error().message()).endsWith("please authenticate first");
    }
    assertThat(rig.visits(visit -> visit.mentions("flow"))).isEmpty();
  }

  @Test
  void aTrustSourceThatIsAddedLaterLetsNoWrongPasswordInAndOneThatIsRemovedIsForgotten()
      throws Exception {
    start(1);
    as("ann").close();
    node.trusted.add("ann");
    try (Wire client = inTls()) {
      assertThat(refusal(client.ask(login("ann", "guess")), 0)).contains("any password");
    }
    node.trusted.remove("ann");
    try (Wire client = as("ann")) {
      assertThat(client.ask(query(select(1))).rows()).isEqualTo(1);
    }
  }

  @Test
  void aPermissionLookUpThatIsNeverAnsweredEndsAtMaxWait() throws Exception {
    start(5, "max_wait", "300ms");
    rig.explain("", select(5));
    rig.on(visit -> visit.mentions("SELECT * FROM") && !visit.mentions("WHERE"), visit -> {});
    try (Wire client = as("ann")) {
      assertThat(refusal(client.ask(query(select(5))), RiakError.SUBMIT)).contains("max_wait");
      assertThat(client.ask(ping()).code()).isEqualTo(MessageCode.PONG);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTrustSourceKeepsLeveeUnreadyUnlessAllowed(boolean allowed) throws Exception {
    node = new SecuredNode(rig(1), loopback);
    node.trusted.add("levee");
    rig.start(secured(loopback, "security.allow_trust", String.valueOf(allowed)));

    await(
        () ->
            rig.admin()
                .get("/ready")
                .body()
                .startsWith(allowed ? "ready" : "Riak accepts a wrong password"));
  }

  @Test
  void aWrongServicePasswordKeepsLeveeUnready() throws Exception {
    start(1, "security.password", "wrong");

    await(() -> rig.admin().get("/ready").body().contains("rejects the service account"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aNodeWithTheWrongNameOrSignerIsGivenNoPassword(boolean signerTrusted) throws Exception {
    node = new SecuredNode(rig(1), signerTrusted ? elsewhere : loopback);
    rig.launch(secured(elsewhere));

    rig.awaitState(rig.tap(0), "down");
    assertThat(rig.visits(visit -> visit.code() == MessageCode.START_TLS)).isNotEmpty();
    assertThat(rig.visits(visit -> visit.code() == Logins.CODE)).isEmpty();
  }

  @Test
  void withoutACertificateStartTlsIsNeverTunnelled() throws Exception {
    node = new SecuredNode(rig(1), loopback);
    rig.start();
    try (Wire client = rig.connect()) {
      assertThat(refusal(client.ask(frame(MessageCode.START_TLS)), 0))
          .contains("security.cert_file");
      assertThat(client.ask(ping()).error().message()).endsWith("please STARTTLS first");
      assertThat(refusal(client.ask(query(select(1))), RiakError.SUBMIT))
          .contains("the cluster is secured");
    }
  }
}
