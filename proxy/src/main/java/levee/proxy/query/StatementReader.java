package levee.proxy.query;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.protobuf.ByteString;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import levee.protocol.schema.Quantum;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.schema.Value;
import levee.protocol.sql.FormWriter;
import levee.protocol.sql.LongInserts;
import levee.protocol.sql.ScanReader;
import levee.protocol.sql.SqlException;
import levee.protocol.sql.SqlLimits;
import levee.protocol.sql.SqlParser;
import levee.protocol.sql.Statement;
import levee.protocol.sql.WriteReader;
import levee.protocol.wire.Cover;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Request;
import levee.protocol.wire.RiakError;
import levee.proxy.cluster.Catalog;
import levee.proxy.cluster.Failures;
import levee.proxy.cluster.NodeException;
import levee.proxy.cluster.RiakUser;
import levee.proxy.cluster.Topology;
import levee.proxy.dispatch.Caller;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;
import levee.proxy.size.RowIndexUpdater;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads a statement against its table. A SELECT that cannot be read is rejected, since nobody knows
 * what it would scan. Any other statement is rejected only if it is known to do harm.
 */
final class StatementReader {
  private static final Logger LOG = LoggerFactory.getLogger(StatementReader.class);

  /** A caller with no time left to wait, such as a resend, still gets this long for a look-up. */
  private static final long MIN_LOOK_UP_NANOS = Duration.ofMillis(250).toNanos();

  private final Catalog catalog;
  private final RowIndexUpdater index;
  private final SqlLimits limits;
  private final LongSupplier clock;
  private final boolean strict;

  StatementReader(Catalog catalog, RowIndexUpdater index, SqlLimits limits, LongSupplier clock) {
    this(catalog, index, limits, clock, /* strict= */ false);
  }

  private StatementReader(
      Catalog catalog,
      RowIndexUpdater index,
      SqlLimits limits,
      LongSupplier clock,
      boolean strict) {
    this.strict = strict;
    this.catalog = catalog;
    this.index = index;
    this.limits = limits;
    this.clock = clock;
  }

  /** A reader that also rejects what this one leaves for Riak to reject. */
  StatementReader strict() {
    return new StatementReader(catalog, index, limits, clock, /* strict= */ true);
  }

  /** Completes on the caller's event loop, and at once if the schema is known. */
  CompletableFuture<Reading> read(RiakVersion version, Request.Query query, Caller caller) {
    FormWriter form = new FormWriter();
    CompletableFuture<ReadStatement> read =
        query.hasNoSpellingFor(version)
            ? completedFuture(unnormalised())
            : read(version, query.spelledFor(version), caller, form);
    return read.thenApply(statement -> new Reading(version, form.form(), statement));
  }

  private static ReadStatement unnormalised() {
    String text = "the SQL is a list of characters that is not in Unicode's NFC; send a binary";
    return new ReadStatement.Rejected(Refusal.of(RefusalReason.INVALID, text));
  }

  private CompletableFuture<ReadStatement> read(
      RiakVersion version, Request.Query query, Caller caller, FormWriter form) {
    Statement statement;
    try {
      statement = SqlParser.parse(version, query.sql(), limits, form);
    } catch (SqlException e) {
      return completedFuture(new ReadStatement.Rejected(refusal(e)));
    }
    if (query.encoding() == Encoding.PROTOBUF && statement.crashesProtobuf()) {
      String text = "Riak drops the connection when it answers this in protobuf; ask in TTB";
      return completedFuture(new ReadStatement.Rejected(Refusal.of(RefusalReason.HARMFUL, text)));
    }
    if (strict && statement instanceof Statement.Other other) {
      RiakError error = new RiakError(other.riakCode(), other.reason());
      return completedFuture(new ReadStatement.Rejected(Refusal.of(RefusalReason.INVALID, error)));
    }
    String table = tableToCheck(statement);
    if (table == null) {
      return completedFuture(relayed(statement));
    }
    return inTime(catalog.schema(table, caller.preferredNode()), caller)
        .thenCompose(
            schema ->
                statement.usesDefaultZone()
                    ? inTime(catalog.defaultZone(schema, caller.preferredNode()), caller)
                        .thenApply(zone -> against(schema, zone, statement, query))
                    : completedFuture(against(schema, ZoneOffset.UTC, statement, query)))
        .handle(
            (read, failure) -> {
              if (failure == null) {
                return read;
              }
              boolean isNew =
                  statement instanceof Statement.CreateTable && Catalog.isMissingTable(failure);
              return statement instanceof Statement.Select || (strict && !isNew)
                  ? withoutAnswer(failure, table, caller)
                  : relayed(statement);
            })
        .thenCompose(read -> ifPermitted(version, read, table, caller));
  }

  /** A look-up is shared, so it goes on when this caller stops waiting for it. */
  private <T> CompletableFuture<T> inTime(CompletableFuture<T> lookUp, Caller caller) {
    if (lookUp.isDone()) {
      return lookUp;
    }
    long leftNanos = Math.max(MIN_LOOK_UP_NANOS, caller.deadlineNanos() - clock.getAsLong());
    return caller.resume(lookUp.copy().orTimeout(leftNanos, NANOSECONDS));
  }

  /** A refusal can give away a table's columns or sizes, and a scan leads to counting. */
  private CompletableFuture<ReadStatement> ifPermitted(
      RiakVersion version, ReadStatement read, String table, Caller caller) {
    RiakUser user = caller.user();
    if (user == null || !revealsTable(read)) {
      return completedFuture(read);
    }
    return inTime(user.denial(version, table, caller.connections()), caller)
        .thenApply(
            denial ->
                denial
                    .<ReadStatement>map(error -> new ReadStatement.Forbidden(error, table))
                    .orElse(read))
        .exceptionally(failure -> withoutAnswer(failure, table, caller));
  }

  private static boolean revealsTable(ReadStatement read) {
    return read instanceof ReadStatement.Rejected rejected
        ? rejected.isForItsSql()
        : read instanceof ReadStatement.Select;
  }

  private @Nullable String tableToCheck(Statement statement) {
    if (statement instanceof Statement.Select select) {
      return select.table();
    } else if (statement instanceof Statement.Explain explain) {
      return explain.select().table();
    } else if (statement instanceof Statement.Insert insert) {
      return insert.table();
    } else if (strict && statement instanceof Statement.Describe describe) {
      return describe.table();
    } else if (strict && statement instanceof Statement.ShowCreateTable show) {
      return show.table();
    } else if (strict && statement instanceof Statement.CreateTable create) {
      return create.table();
    }
    return statement instanceof Statement.Delete delete ? delete.table() : null;
  }

  private ReadStatement against(
      TableSchema schema, ZoneOffset zone, Statement statement, Request.Query query) {
    Cover cover = query.cover();
    if (cover != null && !coversQuantum(cover, schema)) {
      // Riak obeys a context for any key column, and then scans every series.
      String text = "the cover context is not for this table's quantum";
      return new ReadStatement.Rejected(
          Refusal.of(RefusalReason.HARMFUL, new RiakError(RiakError.SUBMIT, text))
              .about(schema.name()));
    }
    try {
      if (statement instanceof Statement.Select select) {
        return new ReadStatement.Select(
            ScanReader.read(select, schema, zone, cover == null ? null : cover.range()));
      } else if (statement instanceof Statement.Explain explain) {
        ScanReader.check(explain, schema, zone);
      } else if (statement instanceof Statement.Insert insert && insert.rows().isEmpty()) {
        return new ReadStatement.Relayed(
            statement,
            /* valid= */ true,
            () -> onLongInsert(insert.version(), query.sql(), schema, zone),
            () -> index.onMissedWrite(schema));
      } else if (statement instanceof Statement.Insert insert) {
        List<List<Value>> rows = WriteReader.rows(insert, schema, zone);
        return new ReadStatement.Relayed(
            statement,
            /* valid= */ true,
            () -> index.onRows(schema, rows),
            () -> index.onMissedWrite(schema));
      } else if (statement instanceof Statement.Delete delete) {
        List<Value> key = WriteReader.key(delete, schema, zone);
        return new ReadStatement.Relayed(
            statement, /* valid= */ true, () -> index.onDelete(schema, key), () -> {});
      } else if (statement instanceof Statement.CreateTable) {
        return new ReadStatement.Rejected(
            Refusal.of(RefusalReason.INVALID, "the table exists already").about(schema.name()));
      }
    } catch (SqlException e) {
      if (strict || e.harmful() || statement instanceof Statement.Select) {
        return new ReadStatement.Rejected(refusal(e).about(schema.name()));
      }
      return relayed(statement, /* valid= */ false);
    }
    return relayed(statement);
  }

  private void onLongInsert(
      RiakVersion version, ByteString sql, TableSchema schema, ZoneOffset zone) {
    try {
      LongInserts.forEachBatch(version, sql, schema, zone, rows -> index.onRows(schema, rows));
    } catch (SqlException unreadable) {
      index.onMissedWrite(schema);
    }
  }

  private ReadStatement relayed(Statement statement) {
    return relayed(statement, !(statement instanceof Statement.Other));
  }

  private ReadStatement relayed(Statement statement, boolean valid) {
    Runnable change = () -> {};
    if (statement instanceof Statement.CreateTable create) {
      change = () -> catalog.forget(create.table());
    } else if (statement instanceof Statement.Insert insert) {
      change =
          () -> Optional.ofNullable(catalog.cached(insert.table())).ifPresent(index::onMissedWrite);
    }
    return new ReadStatement.Relayed(statement, valid, change, change);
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

  private static ReadStatement withoutAnswer(Throwable failure, String table, Caller caller) {
    if (Catalog.isMissingTable(failure)) {
      return new ReadStatement.Rejected(
          Refusal.of(RefusalReason.NO_TABLE, "there is no active table of that name").about(table));
    }
    Throwable cause = Failures.unwrap(failure);
    if (cause instanceof RuntimeException) {
      LOG.warn("cannot read a statement against its table", failure);
    }
    boolean outage =
        cause instanceof NodeException || caller.connections().home(Topology.NONE) == Topology.NONE;
    String text =
        "cannot ask the cluster about the table: " + Failures.describe(cause) + ". Retry in 5 s.";
    return new ReadStatement.Rejected(
        Refusal.of(outage ? RefusalReason.NO_NODE : RefusalReason.NO_SCHEMA, text).about(table));
  }
}
