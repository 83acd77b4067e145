package levee.proxy.cluster;

import io.netty.buffer.ByteBufAllocator;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import levee.protocol.schema.ColumnType;
import levee.protocol.schema.TableSchema;
import levee.protocol.sql.ZoneProbe;
import levee.protocol.wire.Coverage;

/** A way to make a cluster show its default time zone, by asking about one of its tables. */
public interface ZoneSource {
  /** Empty if the table gives nothing to ask about, and its scans do not depend on the zone. */
  Optional<CompletableFuture<ZoneOffset>> ask(TableSchema schema, int preferredNode);

  static ZoneSource byExplain(ServiceAccount account) {
    return (schema, node) ->
        ZoneProbe.statement(schema)
            .map(sql -> account.lookUp(node, sql).thenApply(plan -> ZoneProbe.zone(plan.rows())));
  }

  /**
   * For a secured cluster: Riak TS 1.5.2 demands a permission for EXPLAIN that it cannot grant.
   * Coverage needs a quantum, so the rare table that has none and is keyed by a timestamp still
   * tries EXPLAIN, which works only on 3.0, with the grant {@code riak_ts.explain}.
   */
  static ZoneSource byCoverage(ServiceAccount account) {
    return (schema, node) -> {
      if (schema.quantum() == null) {
        return schema.seriesColumns().stream().anyMatch(key -> key.type() == ColumnType.TIMESTAMP)
            ? byExplain(account).ask(schema, node)
            : Optional.empty();
      }
      return ZoneProbe.select(schema)
          .map(
              sql ->
                  account
                      .lookUp(
                          node,
                          () -> Coverage.request(ByteBufAllocator.DEFAULT, schema.name(), sql))
                      .thenApply(plan -> ZoneProbe.zone(Coverage.startMs(plan))));
    };
  }
}
