package levee.proxy.admin;

import static levee.protocol.schema.RiakVersion.TS_1_5;
import static levee.protocol.schema.RiakVersion.TS_3_0;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import levee.model.cost.CostLearners;
import levee.model.cost.CostModel;
import levee.model.cost.LearnedPeaks;
import levee.model.cost.Peak;
import levee.model.cost.Workload;
import levee.proxy.cluster.Topology;
import levee.proxy.config.HostPort;
import levee.proxy.metrics.Metrics;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@SuppressWarnings("NullAway.Init") // Set before each test.
class CostRoutesTest {
  private static final Workload QUERY =
      new Workload(90_000, 2000, 45, 8, 40, Workload.Kind.ROWS, 90_000, 8, 40, false, false);
  private static final LearnedPeaks HUNGRY =
      new LearnedPeaks(List.of(new Peak(QUERY, 600_000_000, 1)), List.of());

  /** As Levee 0.1.0 gives it. */
  private static final String RELEASED =
      """
      {"calibrated":[{"workload":{"rows_matched":90000,"rows_per_quantum":2000,"quanta":45,\
      "table_columns":8,"row_bytes":40.0,"kind":"ROWS","rows_returned":90000,"columns_returned":8,\
      "returned_row_bytes":40.0,"protobuf":false,"buffered":false},"bytes":600000000,\
      "elapsed_nanos":1}],"served":[]}""";

  private final CostLearners learners = new CostLearners(CostModel::prior);
  private final Topology topology = new Topology(1, Duration.ZERO, () -> 0, new Random(1));
  private final HttpClient client = HttpClient.newHttpClient();
  private AdminServer server;

  @BeforeEach
  void start() throws IOException {
    server =
        new AdminServer(new AdminSettings(new HostPort("127.0.0.1", 0), Optional.empty())).start();
    CostRoutes.register(server, new Metrics(), learners, topology);
  }

  @AfterEach
  void stop() {
    server.close();
  }

  @Test
  void theReleasedBodyTeachesOnePointFiveAloneAndComesBackUnchanged() throws Exception {
    assertThat(send("POST", RELEASED).body()).isEqualToIgnoringWhitespace(RELEASED);

    assertThat(learners.learned()).isEqualTo(Map.of(TS_1_5, HUNGRY));
    assertThat(learners.model(TS_3_0).price(QUERY)).isEqualTo(CostModel.prior(TS_3_0).price(QUERY));
  }

  @Test
  void whatOneLeveeGivesTeachesAnotherTheSameVersion() throws Exception {
    learners.restore(Map.of(TS_3_0, HUNGRY));
    String body = send("GET", "").body();
    learners.restore(Map.of(TS_1_5, HUNGRY));

    send("POST", body);

    assertThat(learners.learned()).isEqualTo(Map.of(TS_3_0, HUNGRY));
    assertThat(learners.model(TS_3_0).price(QUERY).bytes())
        .isGreaterThan(CostModel.prior(TS_3_0).price(QUERY).bytes());
  }

  @Test
  void aBadBodyChangesNothing() throws Exception {
    learners.restore(Map.of(TS_3_0, HUNGRY));
    String start = "{\"calibrated\":[],\"served\":[],\"later_versions\":";

    for (String body :
        List.of(
            "",
            "null",
            "[]",
            "{}",
            "{\"later_versions\":{}}",
            start + "null}",
            start + "[]}",
            start + "{\"3.0.0\":null}}",
            start + "{\"3.0.0\":{}}}",
            start + "{\"3.0.0\":{\"calibrated\":[null],\"served\":[]}}}",
            start + "{\"1.5.2\":" + RELEASED + "}}",
            start + "{\"9\":" + RELEASED + "}}")) {
      assertThat(send("POST", body).statusCode()).as(body).isEqualTo(400);
    }
    assertThat(learners.learned()).isEqualTo(Map.of(TS_3_0, HUNGRY));
  }

  private HttpResponse<String> send(String method, String body) throws Exception {
    return client.send(
        HttpRequest.newBuilder(URI.create("http://" + server.address() + "/api/v1/cost"))
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }
}
