package levee.testbed.e2e;

import static levee.testbed.rivers.GeneratedReadings.SPAN;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TimeRange;
import levee.protocol.schema.Value;
import levee.protocol.wire.NodeVersion;
import levee.testbed.client.FrameSocket;
import levee.testbed.client.RiakConnection;
import levee.testbed.process.Addresses;
import levee.testbed.process.LeveeProcess;
import levee.testbed.rivers.GeneratedReadings;
import levee.testbed.rivers.Loader;
import levee.testbed.rivers.Readings;
import levee.testbed.rivers.Station;
import levee.testbed.standin.StandIn;
import levee.testbed.standin.StandInSettings;
import levee.testbed.standin.VersionOption;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * What the end-to-end tests share: a node that holds river readings, and the packaged Levee before
 * it. The node is the real one at {@code -Dlevee.node=HOST:PORT}, or else a stand-in of the version
 * {@code -Dlevee.riak}.
 */
final class Deployment implements AutoCloseable {
  static final long BUDGET_BYTES = 250_000_000;

  static final Duration PATIENCE = Duration.ofMinutes(2);

  /** Hands the one deployment to any test that takes it as a parameter. */
  static class Shared implements ParameterResolver {
    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
      return parameter.getParameter().getType() == Deployment.class;
    }

    @Override
    public Deployment resolveParameter(ParameterContext parameter, ExtensionContext context) {
      return context
          .getRoot()
          .getStore(ExtensionContext.Namespace.GLOBAL)
          .getOrComputeIfAbsent(List.of(version(), realNode()), key -> start(), Deployment.class);
    }

    RiakVersion version() {
      return VersionOption.parse(System.getProperty("levee.riak", "1.5"));
    }

    /** Its address, or nothing for a simulated one. */
    String realNode() {
      return System.getProperty("levee.node", "");
    }

    private Deployment start() {
      try {
        return new Deployment(version(), realNode());
      } catch (IOException | InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  /** The same before a simulated 3.0, for the tests that run before both versions. */
  static final class Riak3 extends Shared {
    @Override
    RiakVersion version() {
      return RiakVersion.TS_3_0;
    }
  }

  /**
   * For tests that list one node under several addresses, which Levee sees through if it is real.
   */
  static final class Simulated extends Shared {
    @Override
    String realNode() {
      return "";
    }
  }

  final Readings readings = new GeneratedReadings(1, 3, 150_000);
  final Station busiest = readings.stations().get(0);
  final String table = newTableName();
  final InetSocketAddress node;
  final RiakVersion version;
  final LeveeProcess levee;
  private final StandIn standIn;

  private Deployment(RiakVersion simulated, String real) throws IOException, InterruptedException {
    standIn =
        real.isEmpty()
            ? new StandIn(
                new StandInSettings(StandInSettings.Limits.RAISED, 0, 1).withVersion(simulated))
            : null;
    node = real.isEmpty() ? standIn.address() : Addresses.parse(real);
    try (var direct = new RiakConnection(node)) {
      direct.send(NodeVersion.request(FrameSocket.HEAP));
      version = NodeVersion.read(direct.receive().frame()).nearest();
    }
    Loader.load(node, table, 7, readings);
    levee = launch(Map.of(), "--budget", Long.toString(BUDGET_BYTES));
    levee.awaitReady();
  }

  /** Riak TS cannot drop a table, so each run on a real node needs new names. */
  static String newTableName() {
    return "levee_test_" + UUID.randomUUID().toString().substring(0, 8);
  }

  /** Another Levee before the same node. It has seen nothing, and may not be ready yet. */
  LeveeProcess launch(Map<String, String> settings, String... flags)
      throws IOException, InterruptedException {
    return LeveeProcess.launch(node, List.of(flags), settings);
  }

  static TimeRange firstDays(int days) {
    return new TimeRange(SPAN.fromMs(), SPAN.fromMs() + Duration.ofDays(days).toMillis() - 1);
  }

  /** Asks for the busiest station's first days, each of which has about 120 readings. */
  String select(String selectList, int days) {
    return busiest.select(selectList, table, firstDays(days));
  }

  /** The rows that {@link #select} asks for, from the generator and not from any node. */
  List<List<Value>> rows(int days) {
    Value station = Value.text(busiest.name());
    long toMs = firstDays(days).toMs();
    return readings
        .rows()
        .filter(row -> row.get(0).equals(station) && ((Value.Int) row.get(1)).value() <= toMs)
        .toList();
  }

  /** Explains a query to the shared Levee, once that has counted enough to decide. */
  JsonNode awaitCounted(String sql) {
    return await()
        .atMost(PATIENCE)
        .until(
            () -> explain(levee, sql),
            answer -> !answer.path("reason").asText().equals("counting"));
  }

  String sevenYears() {
    return select("*", 7 * 365);
  }

  static JsonNode explain(LeveeProcess levee, String sql) throws IOException, InterruptedException {
    return new ObjectMapper()
        .readTree(levee.admin().post("/api/v1/explain?encoding=ttb", sql).body());
  }

  @Override
  public void close() {
    levee.close();
    if (standIn != null) {
      standIn.close();
    }
  }
}
