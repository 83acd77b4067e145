package levee.testbed.statements;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import levee.protocol.schema.RiakVersion;
import levee.protocol.wire.Encoding;
import levee.testbed.standin.StandIn;
import levee.testbed.standin.StandInSettings;
import org.junit.jupiter.api.Test;

/** The check reads as the node's version, and sends a 3.0 node nothing that its rows make fatal. */
class Riak3DifferentialTest {
  private static final String FROM =
      " FROM levee_sql_gauge WHERE time >= '2017-03-14' AND time < 1489449600000 + 1d AND station";

  @Test
  void whatIsSafeOnlyWithRowsIsSentOnlyIfTheyAreThere() throws IOException {
    var settings =
        new StandInSettings(StandInSettings.Limits.STOCK, 0, 1).withVersion(RiakVersion.TS_3_0);
    try (StandIn node = new StandIn(settings);
        Oracle oracle = new Oracle(node.address())) {
      oracle.plant();
      Differential check = new Differential(oracle, ZoneOffset.UTC);
      List<Outcome> outcomes = new ArrayList<>();
      for (String station : List.of(" IN ('weir')", " IN ('none')")) {
        for (String sql :
            List.of(
                "SELECT MEDIAN(level), PERCENTILE_CONT(level, 0.3)" + FROM + station,
                "SELECT *" + FROM + station + " LIMIT 2 OFFSET 2")) {
          outcomes.add(check.compare(Encoding.PROTOBUF, ByteString.copyFromUtf8(sql)).outcome());
        }
      }
      assertThat(outcomes)
          .containsExactly(
              Outcome.SAME_ANSWER,
              Outcome.SAME_ANSWER,
              Outcome.COMPUTED_BY_LEVEE,
              Outcome.COMPUTED_BY_LEVEE);
    }
  }
}
