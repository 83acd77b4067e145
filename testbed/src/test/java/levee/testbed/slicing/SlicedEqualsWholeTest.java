package levee.testbed.slicing;

import static levee.protocol.schema.RiakVersion.TS_1_5;
import static levee.protocol.schema.RiakVersion.TS_3_0;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import levee.protocol.result.Result;
import levee.protocol.schema.Value;
import levee.protocol.sql.Scan;
import levee.protocol.wire.Encoding;
import levee.testbed.client.Reply;
import levee.testbed.client.RiakConnection;
import levee.testbed.process.Addresses;
import levee.testbed.standin.StandIn;
import levee.testbed.standin.StandInSettings;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each seed makes a table, its rows, a slice size and queries. With {@code -Dlevee.node=HOST:PORT}
 * the whole results come from a real node, where the tables stay; {@code -Dlevee.tables} sets how
 * many. Name the test that suits the node's version.
 */
class SlicedEqualsWholeTest {
  private static final double ROUNDING = 1e-12;

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("levee.tables", 4));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void slicedAndTranscodedRepliesAreThoseOfTheWholeQuery(long seed) throws Exception {
    String real = System.getProperty("levee.node", "");
    if (!real.isEmpty()) {
      compare(Addresses.parse(real), seed);
      return;
    }
    try (StandIn node = new StandIn(new StandInSettings(StandInSettings.Limits.RAISED, 0, seed))) {
      compare(node.address(), seed);
    }
  }

  static LongStream fewerSeeds() {
    return LongStream.range(0, Long.getLong("levee.tables", 2));
  }

  @ParameterizedTest
  @MethodSource("fewerSeeds")
  void soAreThoseOfRiak3(long seed) throws Exception {
    String real = System.getProperty("levee.node", "");
    if (!real.isEmpty()) {
      compareRiak3(Addresses.parse(real), seed);
      return;
    }
    var settings = new StandInSettings(StandInSettings.Limits.RAISED, 0, seed);
    try (StandIn node = new StandIn(settings.withVersion(TS_3_0))) {
      compareRiak3(node.address(), seed);
    }
  }

  /** The whole is asked for in TTB, since 3.0 cannot write the table's BLOB in protobuf. */
  private static void compareRiak3(InetSocketAddress node, long seed) throws Exception {
    Random random = new Random(new Random(seed).nextLong());
    RandomTable table = new RandomTable("sliced_" + System.currentTimeMillis(), random);
    try (RiakConnection direct = new RiakConnection(node);
        Rig rig = new Rig(node, node, smallSlices(random))) {
      table.load(direct);
      List<String> exact =
          List.of(
              table.rows(),
              table.rowsWithBuckets(),
              table.sorted().replace(" OFFSET 7", ""),
              table.orderStatistics(),
              table.orderStatistics(),
              table.orderStatistics());
      for (String sql : exact) {
        Reply whole = direct.query(Encoding.TTB, sql);
        whole.requireSuccess();
        assertThat(rig.sliced(Rig.scan(TS_3_0, table.createTable(), sql), Encoding.TTB))
            .as(sql)
            .isEqualTo(whole);
      }
      List<String> folded =
          List.of(table.aggregates(), table.groups(), table.timeGroups(), table.timeGroups());
      for (String sql : folded) {
        Scan scan = Rig.scan(TS_3_0, table.createTable(), sql);
        Result sliced = rig.sliced(scan, Encoding.PROTOBUF).result();
        assertSameGroups(sql, sliced, direct.query(Encoding.TTB, sql).result());
      }
      assertThat(rig.metric("levee_slices_total"))
          .isGreaterThan(2L * (exact.size() + folded.size()));
    }
  }

  private static Map<String, String> smallSlices(Random random) {
    return Map.of("slicing.slice_size", (1000 + random.nextInt(500)) + "kB", "slicing.rest", "0");
  }

  private static void compare(InetSocketAddress node, long seed) throws Exception {
    Random random = new Random(new Random(seed).nextLong());
    RandomTable table = new RandomTable("sliced_" + System.currentTimeMillis(), random);
    try (RiakConnection direct = new RiakConnection(node);
        Rig rig = new Rig(node, node, smallSlices(random))) {
      table.load(direct);
      int queries = 0;
      for (Encoding encoding : Encoding.values()) {
        for (String sql : List.of(table.rows(), table.rows(), table.rows(), table.sorted())) {
          Reply whole = direct.query(encoding, sql);
          whole.requireSuccess();
          assertThat(rig.sliced(Rig.scan(TS_1_5, table.createTable(), sql), encoding))
              .as(sql)
              .isEqualTo(whole);
          queries++;
        }
        for (String sql : List.of(table.aggregates(), table.aggregates(), table.groups())) {
          Result sliced = rig.sliced(Rig.scan(TS_1_5, table.createTable(), sql), encoding).result();
          assertSameGroups(sql, sliced, direct.query(encoding, sql).result());
          queries++;
        }
      }
      assertThat(rig.metric("levee_slices_total")).isGreaterThan(2L * queries);

      String rows = table.rows();
      List<List<Value>> all = direct.query(Encoding.TTB, rows).result().rows();
      assertThat(
              rig.sliced(Rig.scan(TS_1_5, table.createTable(), rows + " LIMIT 333"), Encoding.TTB)
                  .result()
                  .rows())
          .isEqualTo(all.subList(0, Math.min(333, all.size())));
      for (String sql :
          List.of(
              rows,
              rows.replaceFirst("SELECT .* FROM", "SELECT COUNT(v), MAX(time) FROM"),
              rows + " AND nothing = 1")) {
        assertThat(rig.query().transcode(sql, Rig.scan(TS_1_5, table.createTable(), rows)).reply())
            .as(sql)
            .isEqualTo(direct.query(Encoding.PROTOBUF, sql));
      }
    }
  }

  private static void assertSameGroups(String sql, Result sliced, Result whole) {
    assertThat(sliced.columns()).as(sql).isEqualTo(whole.columns());
    List<List<Value>> unmatched = new ArrayList<>(whole.rows());
    for (List<Value> row : sliced.rows()) {
      int match =
          IntStream.range(0, unmatched.size())
              .filter(i -> agree(row, unmatched.get(i)))
              .findFirst()
              .orElse(-1);
      assertThat(match)
          .as("%s: %s among %s", sql, row, unmatched.size() < 9 ? unmatched : "many")
          .isNotNegative();
      unmatched.remove(match);
    }
    assertThat(unmatched).as(sql).isEmpty();
  }

  private static boolean agree(List<Value> a, List<Value> b) {
    return IntStream.range(0, a.size())
        .allMatch(
            i ->
                (a.get(i) instanceof Value.Real x && b.get(i) instanceof Value.Real y)
                    ? Math.abs(x.value() - y.value()) <= ROUNDING * Math.max(1, Math.abs(y.value()))
                    : a.get(i).equals(b.get(i)));
  }
}
