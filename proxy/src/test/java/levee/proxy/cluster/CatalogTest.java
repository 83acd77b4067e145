package levee.proxy.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import levee.protocol.result.Result;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.sql.SqlException;
import levee.protocol.sql.SqlParser;
import levee.protocol.sql.Statement;
import levee.protocol.wire.RiakError;
import org.junit.jupiter.api.Test;

class CatalogTest {
  private final AtomicLong nanos = new AtomicLong();
  private final List<CompletableFuture<Result>> describes = new ArrayList<>();
  private ZoneOffset clusterZone = ZoneOffset.UTC;
  private final Catalog catalog =
      new Catalog(
          (node, sql) -> {
            describes.add(new CompletableFuture<>());
            return describes.get(describes.size() - 1);
          },
          (schema, node) -> Optional.of(CompletableFuture.completedFuture(clusterZone)),
          nanos::get);

  private static TableSchema table(int quantumDays) throws SqlException {
    String ddl = "CREATE TABLE t (at TIMESTAMP NOT NULL, PRIMARY KEY ((QUANTUM(at, %d, 'd')), at))";
    return ((Statement.CreateTable)
            SqlParser.parse(
                RiakVersion.TS_1_5, ByteString.copyFromUtf8(ddl.formatted(quantumDays))))
        .schema();
  }

  private void answer(int describe, TableSchema schema) {
    describes.get(describe).complete(new Result(TableSchema.describeColumns(), schema.describe()));
  }

  @Test
  void queriesThatArriveTogetherShareOneDescribeAndLaterOnesNeedNone() throws Exception {
    var first = catalog.schema("t");
    var second = catalog.schema("t");
    answer(0, table(1));

    assertThat(List.of(first.join(), second.join(), catalog.cached("t"))).containsOnly(table(1));
    assertThat(describes).hasSize(1);
  }

  @Test
  void thatATableIsMissingIsNotRemembered() throws Exception {
    var missing = catalog.schema("t");
    String text = "Message decoding error: \"Table t is not active.\"";
    describes.get(0).completeExceptionally(new RiakException(new RiakError(0, text)));
    assertThat(missing.handle((schema, failure) -> Catalog.isMissingTable(failure)))
        .isCompletedWithValue(true);

    var found = catalog.schema("t");
    answer(1, table(1));
    assertThat(found).isCompletedWithValue(table(1));
  }

  @Test
  void anOldSchemaServesWhileItIsAskedForAgain() throws Exception {
    assertThat(catalog.cached("t")).isNull();
    answer(0, table(1));
    nanos.addAndGet(Duration.ofMinutes(1).toNanos());

    assertThat(catalog.cached("t")).isEqualTo(table(1));
    answer(1, table(7));
    assertThat(catalog.cached("t")).isEqualTo(table(7));
  }

  @Test
  void aChangedZoneIsNoticedWithinASecond() throws Exception {
    assertThat(catalog.defaultZone(table(1), 0)).isCompletedWithValue(ZoneOffset.UTC);
    clusterZone = ZoneOffset.of("+05:30");
    assertThat(catalog.defaultZone(table(1), 0)).isCompletedWithValue(ZoneOffset.UTC);

    nanos.addAndGet(Duration.ofSeconds(1).toNanos());
    assertThat(catalog.defaultZone(table(1), 0)).isCompletedWithValue(clusterZone);
  }
}
