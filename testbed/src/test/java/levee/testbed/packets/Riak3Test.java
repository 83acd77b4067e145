package levee.testbed.packets;

import static levee.protocol.schema.RiakVersion.TS_3_0;
import static levee.testbed.client.FrameSocket.HEAP;
import static levee.testbed.packets.Packets.query;
import static levee.testbed.packets.Rig.DAY_MS;
import static levee.testbed.packets.Rig.rows;
import static levee.testbed.packets.Rig.select;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import levee.protocol.schema.Value;
import levee.protocol.ttb.Term;
import levee.protocol.wire.Frames;
import levee.testbed.client.HttpSocket;
import org.junit.jupiter.api.Test;

/** What Levee does otherwise before Riak TS 3.0, SQL aside. */
class Riak3Test extends RigTest {
  private static final int LIST_BUCKETS_BY_AAE = 223;

  @Test
  void aTableWithNoQuantumIsProbed() throws IOException {
    rig(TS_3_0)
        .create(
            "CREATE TABLE flat (k VARCHAR NOT NULL, n SINT64 NOT NULL, PRIMARY KEY ((k), k, n))");
    rig.load("flat", flat("small", 10));
    rig.load("flat", flat("large", 60_000));
    rig.startCapped(200);
    try (Wire client = rig.connect()) {
      assertThat(client.ask(query("SELECT * FROM flat WHERE k = 'small'")).rows()).isEqualTo(10);
      assertThat(client.ask(query("SELECT * FROM flat WHERE k = 'large'")).refused()).isTrue();
    }
    assertThat(rig.crashes()).isZero();
  }

  private static List<List<Value>> flat(String key, int rows) {
    return LongStream.range(0, rows)
        .mapToObj(n -> List.of(Value.text(key), new Value.Int(n)))
        .toList();
  }

  /** A real node's filter finds such a key unequal to itself, and would count every row. */
  @Test
  void aKeyWithAZeroByteIsNeverComparedWithItself() throws IOException {
    rig(TS_3_0).withRows(1).start();
    try (Wire client = rig.connect()) {
      assertThat(client.ask(query(select(100).replace("'a'", "0x6100"))).error()).isNull();
    }
    assertThat(rig.visits(Tap.Visit::isProbe))
        .isNotEmpty()
        .noneMatch(visit -> visit.mentions("!= 0x6100"));
  }

  @Test
  void aProbeThatTheNodeCutsShortDoesNotBoundASeriesAtFirstSight() throws IOException {
    rig(TS_3_0).withRows(1).load("flow", rows("burst", 0, 10, 90_000));
    ByteBuf none;
    try (Wire direct = rig.connectDirectly()) {
      none = direct.ask(query(select("none", 0, 5).replace("*", "COUNT(*)"))).frame();
    }
    Predicate<Tap.Visit> ofBurst = visit -> visit.isProbe() && visit.mentions(">= " + Rig.START_MS);
    rig.tap(0).once(ofBurst, visit -> visit.levee().send(none.duplicate()));
    rig.startCapped(60);
    try (Wire client = rig.connect()) {
      assertThat(client.ask(query(select("burst", 0, DAY_MS))).refused()).isTrue();
    }
    assertThat(rig.crashes()).isZero();
  }

  @Test
  void overHttpALiteralNamesTheSeriesThatRiakWouldRead() throws IOException {
    rig(TS_3_0).withRows(0);
    rig.load("flow", List.of(Rig.row("é", 0), Rig.row("Ã©", 1)));
    rig.startHttp();
    String sql = select("é", 0, DAY_MS);
    try (HttpSocket client = rig.connectHttp();
        HttpSocket direct = rig.connectHttpDirectly()) {
      assertThat(client.query(sql).text())
          .contains("\\u00c3\\u00a9")
          .isEqualTo(direct.query(sql).text());
    }
  }

  @Test
  void sqlAsAListIsReadAsCharactersAndRefusedUnlessNormalised() throws IOException {
    rig(TS_3_0).withRows(0).load("flow", List.of(Rig.row("é", 0)));
    rig.start();
    try (Wire client = rig.connect()) {
      assertThat(client.ask(asList(select("é", 0, DAY_MS))).rows()).isEqualTo(1);
      assertThat(client.ask(asList(select("e\u0301", 0, DAY_MS))).refused()).isTrue();
    }
    assertThat(rig.visits(Tap.Visit::isProbe)).allMatch(visit -> visit.mentions("0xc3a9"));
  }

  private static ByteBuf asList(String sql) {
    var characters = new Term.Seq(sql.codePoints().<Term>mapToObj(Term.Int::new).toList());
    return Frames.ttb(
        HEAP,
        terms ->
            terms
                .tuple(4)
                .atom("tsqueryreq")
                .tuple(3)
                .atom("tsinterpolation")
                .term(characters)
                .nil()
                .term(Term.FALSE)
                .term(Term.UNDEFINED));
  }

  @Test
  void aaeFoldsComeUnderTheCapOnFoldsInBothDoors() throws IOException {
    rig(TS_3_0).startHttp("scans.fold", "0");
    try (Wire client = rig.connect();
        HttpSocket http = rig.connectHttp()) {
      for (int code = 202; code <= 231; code++) {
        assertThat(client.ask(Frames.empty(HEAP, code)).refused())
            .as("code " + code)
            .isEqualTo(code >= 210);
      }
      for (String path :
          List.of("/aaebucketlist", "/erase/types/t/buckets/b", "//cachedtrees/nvals/3/root")) {
        assertThat(http.ask("GET", path, "").status()).as(path).isEqualTo(403);
      }
    }
    assertThat(rig.visits(visit -> visit.code() >= 210)).isEmpty();
  }

  @Test
  void anAaeFoldEndsWithItsOneFrameAndFreesItsPlace() throws IOException {
    rig(TS_3_0)
        .on(
            visit -> visit.code() == LIST_BUCKETS_BY_AAE,
            visit -> visit.levee().send(Frames.empty(HEAP, LIST_BUCKETS_BY_AAE + 1)));
    rig.start("scans.fold", "1");
    try (Wire client = rig.connect()) {
      for (int i = 0; i < 2; i++) {
        assertThat(client.ask(Frames.empty(HEAP, LIST_BUCKETS_BY_AAE)).code())
            .isEqualTo(LIST_BUCKETS_BY_AAE + 1);
      }
    }
  }
}
