package levee.testbed.packets;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import levee.protocol.schema.RiakVersion;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.MessageCode;
import levee.proxy.app.Checkup;
import levee.proxy.app.Finding;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code levee check} says of a cluster. */
class CheckupTest extends RigTest {
  private static Identity identity;
  private static Identity stranger;

  @BeforeAll
  static void makeCertificates(@TempDir Path folder) throws Exception {
    identity = Identity.create(folder, "ip:127.0.0.1");
    stranger = Identity.create(folder, "dns:elsewhere.example");
  }

  private SecuredNode securedNode() throws IOException {
    return new SecuredNode(rig(1).withRows(1), identity);
  }

  private List<String> failures(List<String> settings) throws InterruptedException {
    List<String> all = new ArrayList<>(List.of("upstream.ping_timeout", "60s"));
    all.addAll(settings);
    return Checkup.run(rig.settings(all.toArray(String[]::new))).stream()
        .filter(finding -> finding.status() == Finding.Status.FAIL)
        .map(Finding::detail)
        .toList();
  }

  private static List<String> login(Identity nodeCa, String password) {
    return List.of(
        "security.cert_file", identity.certFile().toString(),
        "security.key_file", identity.keyFile().toString(),
        "security.node_ca_file", nodeCa.certFile().toString(),
        "security.user", "levee",
        "security.password", password);
  }

  @Test
  void namesTheGrantsThatAreMissingAndOnlyThen() throws Exception {
    SecuredNode node = securedNode();
    assertThat(failures(login(identity, "levee-secret"))).isEmpty();

    node.withhold("levee", "SELECT", "riak_ts.query_select");
    rig.on(
        visit -> visit.code() == MessageCode.TS_COVERAGE,
        visit ->
            visit
                .levee()
                .send(
                    Packets.error(
                        0,
                        "Permission denied: User 'levee' does not have 'riak_ts.coverage' on flow",
                        Encoding.PROTOBUF)));

    assertThat(failures(login(identity, "levee-secret")))
        .containsExactly(
            "run: riak-admin security grant riak_ts.query_select,riak_ts.coverage on flow to levee");
  }

  @Test
  void tellsAMissingSectionAWrongPasswordAndAWrongAuthorityApart() throws Exception {
    securedNode();

    assertThat(failures(List.of())).singleElement().asString().contains("fill in");
    assertThat(failures(login(identity, "wrong"))).singleElement().asString().contains("password");
    assertThat(failures(login(stranger, "levee-secret")))
        .singleElement()
        .asString()
        .contains("security.node_ca_file");
  }

  @Test
  void warnsOfEachRuleForATableThatDoesNotExist(@TempDir Path folder) throws Exception {
    String rules = "rules:\n- table: [flow, Flow]\n- table: [nothing, débit]\n- priority: low\n";
    rig(1).withRows(1).withFile(Files.writeString(folder.resolve("levee.yaml"), rules));

    assertThat(Checkup.run(rig.settings()))
        .filteredOn(finding -> finding.subject().equals("rules"))
        .allMatch(finding -> finding.status() == Finding.Status.WARN)
        .extracting(Finding::detail)
        .satisfiesExactly(
            detail -> assertThat(detail).contains("\"Flow\"", "did you mean flow?"),
            detail -> assertThat(detail).contains("\"nothing\""),
            detail -> assertThat(detail).contains("débit"));
  }

  @Test
  void noticesThatSecurityIsOffOnTheNode() throws Exception {
    rig(1);

    assertThat(failures(login(identity, "levee-secret")))
        .singleElement()
        .asString()
        .contains("enable Riak's security");
  }

  @Test
  void namesEachVersionsOwnGrantAndCommand() throws Exception {
    new SecuredNode(rig(RiakVersion.TS_1_5, RiakVersion.TS_3_0).withRows(1), identity);
    List<String> grants = List.of("riak_ts.query_select", "riak_ts.select");
    for (int node = 0; node < grants.size(); node++) {
      String denial =
          "Permission denied: User 'levee' does not have '%s' on flow".formatted(grants.get(node));
      rig.tap(node)
          .on(
              visit -> visit.mentions("SELECT") && visit.code() == MessageCode.TTB,
              visit -> visit.levee().send(Packets.error(0, denial, Encoding.PROTOBUF)));
    }

    assertThat(failures(login(identity, "levee-secret")))
        .containsExactly(
            "run: riak-admin security grant riak_ts.query_select on flow to levee",
            "run: riak admin security grant riak_ts.select on flow to levee");
  }
}
