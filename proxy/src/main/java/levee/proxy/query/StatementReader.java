package levee.proxy.query;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.time.ZoneOffset;
import java.util.concurrent.CompletableFuture;
import levee.protocol.schema.Quantum;
import levee.protocol.schema.TableSchema;
import levee.protocol.sql.Scan;
import levee.protocol.sql.ScanReader;
import levee.protocol.sql.SqlException;
import levee.protocol.sql.SqlLimits;
import levee.protocol.sql.SqlParser;
import levee.protocol.sql.Statement;
import levee.protocol.sql.Stencils;
import levee.protocol.sql.WriteReader;
import levee.protocol.wire.Cover;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Request;
import levee.protocol.wire.RiakError;
import levee.proxy.cluster.Access;
import levee.proxy.cluster.Catalog;
import levee.proxy.cluster.Failures;
import levee.proxy.cluster.NodeException;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads a statement against its table. A SELECT that cannot be read is rejected, since nobody knows
 * what it would scan. Any other statement is rejected only if it is known to do harm.
 */
final class StatementReader {
  private static final Logger LOG = LoggerFactory.getLogger(StatementReader.class);

  private final Catalog catalog;
  private final SqlLimits limits;
  private final Stencils stencils;

  StatementReader(Catalog catalog, SqlLimits limits) {
    this.catalog = catalog;
    this.limits = limits;
    this.stencils = new Stencils(limits);
  }

  /** The scan, if the statement is like an earlier one and nothing has to be asked of a node. */
  @Nullable Scan recognise(Inquiry inquiry) {
    Request.Query query = inquiry.query();
    Scan scan = query.cover() == null ? stencils.read(query.sql()) : null;
    return scan != null
            && inquiry.access() == Access.ALL
            && scan.schema().equals(catalog.atHand(scan.schema().name()))
        ? scan
        : null;
  }

  /** The future never fails, and is complete at once if the schema is known. */
  CompletableFuture<Reading> read(Inquiry inquiry) {
    Request.Query query = inquiry.query();
    int node = inquiry.preferredNode();
    Statement statement;
    try {
      statement = SqlParser.parse(query.sql(), limits);
    } catch (SqlException e) {
      return completedFuture(new Reading.Rejected(refusal(e)));
    }
    if (query.encoding() == Encoding.PROTOBUF && statement.crashesProtobuf()) {
      String text = "Riak drops the connection when it answers this in protobuf; ask in TTB";
      return completedFuture(new Reading.Rejected(Refusal.of(RefusalReason.HARMFUL, text)));
    }
    String table = tableToCheck(statement);
    if (table == null) {
      return completedFuture(new Reading.Harmless(statement, null));
    }
    return catalog
        .schema(table, node)
        .thenCompose(
            schema ->
                statement.usesDefaultZone()
                    ? catalog
                        .defaultZone(schema, node)
                        .thenApply(zone -> against(schema, zone, statement, query))
                    : completedFuture(against(schema, ZoneOffset.UTC, statement, query)))
        .thenCompose(reading -> ifPermitted(reading, table, inquiry.access()))
        .exceptionally(
            failure ->
                statement instanceof Statement.Select
                    ? new Reading.Rejected(withoutSchema(failure).about(table))
                    : new Reading.Harmless(statement, null));
  }

  /** A refusal can give away a table's columns or sizes, and a scan leads to counting. */
  private static CompletableFuture<Reading> ifPermitted(
      Reading reading, String table, Access access) {
    if (access == Access.ALL || reading instanceof Reading.Harmless) {
      return completedFuture(reading);
    }
    return access
        .denial(table)
        .thenApply(denial -> denial.<Reading>map(Reading.Forbidden::new).orElse(reading));
  }

  private static @Nullable String tableToCheck(Statement statement) {
    if (statement instanceof Statement.Select select) {
      return select.table();
    } else if (statement instanceof Statement.Explain explain) {
      return explain.select().table();
    } else if (statement instanceof Statement.Insert insert) {
      return insert.table();
    }
    return statement instanceof Statement.Delete delete ? delete.table() : null;
  }

  private Reading against(
      TableSchema schema, ZoneOffset zone, Statement statement, Request.Query query) {
    Cover cover = query.cover();
    if (cover != null && !coversQuantum(cover, schema)) {
      // Riak obeys a context for any key column, and then scans every series.
      String text = "the cover context is not for this table's quantum";
      return new Reading.Rejected(
          Refusal.of(RefusalReason.HARMFUL, new RiakError(RiakError.SUBMIT, text))
              .about(schema.name()));
    }
    try {
      if (statement instanceof Statement.Select select) {
        Scan scan = ScanReader.read(select, schema, zone, cover == null ? null : cover.range());
        if (cover == null) {
          stencils.learn(query.sql(), scan);
        }
        return new Reading.Scanning(scan);
      } else if (statement instanceof Statement.Explain explain) {
        ScanReader.check(explain, schema, zone);
      } else if (statement instanceof Statement.Insert insert) {
        return new Reading.Harmless(
            statement, new RowChange.Inserted(schema, WriteReader.rows(insert, schema, zone)));
      } else if (statement instanceof Statement.Delete delete) {
        return new Reading.Harmless(
            statement, new RowChange.Deleted(schema, WriteReader.key(delete, schema, zone)));
      }
    } catch (SqlException e) {
      if (e.harmful() || statement instanceof Statement.Select) {
        return new Reading.Rejected(refusal(e).about(schema.name()));
      }
    }
    return new Reading.Harmless(statement, null);
  }

  private static boolean coversQuantum(Cover cover, TableSchema schema) {
    Quantum quantum = schema.quantum();
    return quantum != null && quantum.column().equals(cover.column());
  }

  private static Refusal refusal(SqlException e) {
    return Refusal.of(
        e.harmful() ? RefusalReason.HARMFUL : RefusalReason.INVALID,
        new RiakError(e.riakCode(), String.valueOf(e.getMessage())));
  }

  private static Refusal withoutSchema(Throwable failure) {
    if (Catalog.isMissingTable(failure)) {
      return Refusal.of(RefusalReason.NO_TABLE, "there is no active table of that name");
    }
    if (Failures.unwrap(failure) instanceof RuntimeException) {
      LOG.warn("cannot read a statement against its table", failure);
    }
    boolean outage = Failures.unwrap(failure) instanceof NodeException;
    return Refusal.of(
        outage ? RefusalReason.NO_NODE : RefusalReason.NO_SCHEMA,
        "cannot ask the cluster about the table: "
            + Failures.describe(failure)
            + ". Retry in 5 s.");
  }
}
