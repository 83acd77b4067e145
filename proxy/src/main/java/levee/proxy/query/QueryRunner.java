package levee.proxy.query;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.netty.buffer.ByteBufAllocator;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import levee.model.ledger.Claim;
import levee.protocol.schema.RiakVersion;
import levee.protocol.sql.FormWriter;
import levee.protocol.sql.Scan;
import levee.protocol.sql.Statement;
import levee.protocol.sql.StatementForm;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.ReplyKind;
import levee.protocol.wire.ReplySummary;
import levee.protocol.wire.Request;
import levee.protocol.wire.RiakError;
import levee.proxy.cluster.Catalog;
import levee.proxy.cluster.ConnectionChoice;
import levee.proxy.cluster.Failures;
import levee.proxy.cluster.Grants;
import levee.proxy.cluster.Topology;
import levee.proxy.config.HostPort;
import levee.proxy.dispatch.Caller;
import levee.proxy.dispatch.PricedQuery;
import levee.proxy.dispatch.QueryProgress;
import levee.proxy.execute.Assessment;
import levee.proxy.execute.Destination;
import levee.proxy.execute.Execution;
import levee.proxy.execute.Forwarder;
import levee.proxy.execute.LongStatement;
import levee.proxy.execute.QueryExecutor;
import levee.proxy.execute.QueryRequest;
import levee.proxy.execute.ReplyRelay;
import levee.proxy.execute.Resend;
import levee.proxy.execute.ResultSink;
import levee.proxy.execute.SharedExecutions;
import levee.proxy.plan.Access;
import levee.proxy.plan.Plan;
import levee.proxy.plan.QuerySettings;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;
import levee.proxy.plan.RefusedException;
import levee.proxy.plan.Size;
import levee.proxy.size.RowIndexUpdater;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs statements for every door: reads each, has it executed or relayed, and records one verdict.
 * A query whose table and rows are known, and that fits, is on its way before {@link #run} returns.
 */
public final class QueryRunner {
  private static final Logger LOG = LoggerFactory.getLogger(QueryRunner.class);
  private static final QueryOutcome RELAYED = new QueryOutcome.Answered("");

  /** After these, the same statement is no mere resend: it may well succeed, or may have run. */
  private static final Set<RefusalReason> WORTH_A_NEW_TRY =
      EnumSet.of(RefusalReason.NO_TABLE, RefusalReason.NO_SCHEMA, RefusalReason.CONNECTION_LOST);

  /** These speak of the nodes of one version, and nothing has gone to the client. */
  private static final Set<RefusalReason> WORTH_ANOTHER_VERSION =
      EnumSet.of(
          RefusalReason.NO_NODE,
          RefusalReason.TOO_LARGE,
          RefusalReason.HEADROOM_UNKNOWN,
          RefusalReason.MEMORY_BUSY,
          RefusalReason.WORKERS_BUSY,
          RefusalReason.COUNTING,
          RefusalReason.COUNT_FAILED);

  private static final StatementForm UNREAD = new FormWriter().form();

  /** The parts of the server that running a statement draws on. */
  public record Parts(
      Catalog catalog,
      RowIndexUpdater index,
      QueryExecutor executor,
      SharedExecutions executions,
      Forwarder forwarder,
      RunningQueries running,
      VerdictLog log) {}

  private final Supplier<QuerySettings> settings;
  private final Parts parts;
  private final VersionChooser reader;
  private final WriteRecorder writes;
  private final ResendDetector resends;
  private final LongSupplier clock;

  /**
   * Each query runs under the settings of its moment, but the limits on SQL stay as they are now.
   */
  public QueryRunner(Supplier<QuerySettings> settings, Parts parts, LongSupplier clock) {
    this.settings = settings;
    this.parts = parts;
    this.clock = clock;
    this.reader =
        new VersionChooser(
            new StatementReader(parts.catalog(), parts.index(), settings.get().sqlLimits(), clock));
    this.writes = new WriteRecorder(parts.catalog(), parts.index());
    this.resends = new ResendDetector(clock);
  }

  /**
   * Call it on the caller's event loop, where it completes. If it fails, the sink may have had part
   * of a reply, and the client's connection must end. Only a {@link CancellationException} is no
   * bug.
   */
  public CompletableFuture<QueryOutcome> run(QueryRequest request, Caller caller, ResultSink sink) {
    return new Run(request, caller, sink).start();
  }

  /** What {@link #run} would do in enforce mode, given until the caller's deadline to count. */
  public CompletableFuture<Explanation> explain(Request.Query query, Caller caller) {
    QueryRequest request =
        new QueryRequest(query, PricedQuery.frameOf(query.encoding(), query.sql()));
    return completedFuture(query)
        .thenComposeAsync(onLoop -> reader.strict().read(query, caller), caller.loop())
        .thenCompose(
            reading -> {
              ReadStatement read = reading.statement();
              QuerySettings terms = settings.get().forForm(reading.form());
              if (read instanceof ReadStatement.Relayed relayed) {
                return completedFuture(
                    Optional.ofNullable(priced(relayed, reading.version(), query, caller, terms))
                        .flatMap(LongStatement::objection)
                        .map(Explanation::ofRejected)
                        .orElseGet(Explanation::ofRelayed));
              }
              if (!(read instanceof ReadStatement.Select select)) {
                return completedFuture(
                    read instanceof ReadStatement.Rejected rejected
                        ? Explanation.ofRejected(rejected.refusal())
                        : Explanation.ofRelayed());
              }
              String table = select.scan().schema().name();
              if (terms.access(table, caller.address()).denied()) {
                return completedFuture(Explanation.ofRejected(Access.denial().about(table)));
              }
              Execution execution = parts.executor().prepare(request, select.scan(), caller, terms);
              Assessment assessment = execution.assessment();
              return assessment
                  .explain()
                  .thenApply(
                      plan ->
                          Explanation.of(
                              plan, execution.upstream(plan), assessment.availableBytes()));
            });
  }

  /** Null if it is short, or a write: those are never refused for memory, and never wait for it. */
  private @Nullable LongStatement priced(
      ReadStatement.Relayed read,
      RiakVersion version,
      Request.Query query,
      Caller caller,
      QuerySettings terms) {
    return read.isWrite()
        ? null
        : parts.executor().prepareIfLong(version, query.sql().size(), caller, terms);
  }

  /** Reads a statement as {@link #run} would. Any thread may ask. */
  public CompletableFuture<ReadStatement> read(Request.Query query, Caller caller) {
    return completedFuture(query)
        .thenComposeAsync(onLoop -> reader.read(query, caller), caller.loop())
        .thenApply(Reading::statement);
  }

  /** For the puts and deletes that a door relays by itself. */
  public WriteRecorder writes() {
    return writes;
  }

  /**
   * What has come of reading a coverage request's SQL, which can do the same harm as in a query.
   *
   * @param objection why no node may be asked
   */
  public record PlanReading(Destination destination, Optional<Refusal> objection) {}

  public CompletableFuture<PlanReading> readPlan(Request.CoveragePlan plan, Caller caller) {
    Caller waiting = caller.until(clock.getAsLong() + settings.get().maxWait().toNanos());
    return reader
        .read(new Request.Query(Encoding.TTB, plan.sql(), null), waiting)
        .thenApply(
            reading -> {
              RiakVersion version = reading.version();
              LongStatement statement =
                  parts
                      .executor()
                      .prepareIfLong(version, plan.sql().size(), waiting, settings.get());
              return new PlanReading(
                  new Destination(version, statement), objection(reading, plan.table()));
            });
  }

  private static Optional<Refusal> objection(Reading reading, String table) {
    ReadStatement read = reading.statement();
    if (read instanceof ReadStatement.Rejected rejected) {
      return Optional.of(rejected.refusal());
    } else if (read instanceof ReadStatement.Forbidden forbidden) {
      String text =
          "a coverage plan needs the grant " + Grants.select(reading.version()) + " on its table";
      return Optional.of(
          Refusal.of(RefusalReason.INVALID, new RiakError(forbidden.error().code(), text)));
    } else if (read instanceof ReadStatement.Select select
        && !select.scan().schema().name().equals(table)) {
      // Riak would compile it against the table of the request, which Levee has not checked.
      return Optional.of(
          Refusal.of(
              RefusalReason.HARMFUL, "the coverage request and its SQL name different tables"));
    }
    return Optional.empty();
  }

  /** A CREATE TABLE that was resent has worked if the cluster's table has its columns and keys. */
  public CompletableFuture<Boolean> hasTableOf(Statement.CreateTable create, Caller caller) {
    parts.catalog().forget(create.table());
    return caller
        .resume(parts.catalog().schema(create.table()))
        .handle(
            (schema, failure) ->
                failure == null && schema.describe().equals(create.schema().describe()));
  }

  /** One statement of one client. */
  private final class Run {
    private final long startNanos = clock.getAsLong();
    private final QueryRequest sent;
    private final ResultSink sink;
    private final ResendDetector.@Nullable First resendOf;
    private final QuerySettings general = settings.get();

    // These follow the version as which the statement is read.
    private QueryRequest request;
    private Caller caller;
    private StatementForm form = UNREAD;
    private QuerySettings terms = general;
    private long waitingSinceNanos = startNanos;
    private boolean triedBefore;

    private @Nullable String table;
    private long rows;

    Run(QueryRequest request, Caller caller, ResultSink sink) {
      this.sent = request;
      this.request = request;
      this.sink = sink;
      resendOf = resends.onQuery(caller.connections(), request.query(), startNanos);
      this.caller = waiting(caller, general.maxWait());
    }

    /** A resend is judged afresh, since the answer may have changed, but it does not wait again. */
    private Caller waiting(Caller asking, Duration maxWait) {
      return asking.until(waitingSinceNanos + (resendOf == null ? maxWait.toNanos() : 0));
    }

    CompletableFuture<QueryOutcome> start() {
      return reader
          .read(sent.query(), caller)
          .thenCompose(
              reading ->
                  onRead(reading)
                      .exceptionallyCompose(
                          failure -> tryAnotherVersion(reading.version(), failure)))
          .exceptionally(this::onFailure)
          .whenComplete(
              (outcome, failure) ->
                  parts.log().ended(origin(), table, rows, progress().priceBytes(), startNanos));
    }

    private CompletableFuture<QueryOutcome> tryAnotherVersion(
        RiakVersion tried, Throwable failure) {
      if (!(Failures.unwrap(failure) instanceof RefusedException refused)
          || !WORTH_ANOTHER_VERSION.contains(refused.refusal().reason())
          || caller.hasLeft()) {
        return failedFuture(failure);
      }
      triedBefore = true;
      waitingSinceNanos = clock.getAsLong();
      caller = waiting(caller, general.maxWait());
      return reader
          .readAsAnother(tried, sent.query(), caller)
          .thenCompose(other -> other.map(this::onRead).orElseGet(() -> failedFuture(failure)));
    }

    private CompletableFuture<QueryOutcome> onRead(Reading reading) {
      RiakVersion version = reading.version();
      request = sent.spelledFor(version);
      form = reading.form();
      terms = general.forForm(form);
      int node = caller.preferredNode();
      if (node != Claim.ANY_NODE && caller.connections().version(node) != version) {
        caller = caller.preferring(caller.connections().nodeOf(version, Topology.NONE));
      }
      ReadStatement read = reading.statement();
      if (read instanceof ReadStatement.Select select) {
        return select(select.scan());
      }
      if (read instanceof ReadStatement.Relayed relayed) {
        Destination destination = destination(version, relayed);
        if (request.json()) {
          return completedFuture(new QueryOutcome.PassOn(relayed, destination));
        }
        return relay(
                destination,
                Resend.of(relayed.statement()),
                (summary, reply, resent) -> review(relayed, summary, reply, resent || triedBefore))
            .whenComplete(
                (outcome, failure) -> {
                  if (failure != null) {
                    relayed.onDoubt().run();
                  }
                });
      }
      if (read instanceof ReadStatement.Forbidden forbidden) {
        return completedFuture(new QueryOutcome.Forbidden(forbidden.error(), forbidden.table()));
      }
      Refusal refusal = ((ReadStatement.Rejected) read).refusal();
      table = refusal.table();
      if (!terms.access(table, caller.address()).observing()) {
        return completedFuture(refuse(refusal));
      }
      parts.log().wouldRefuse(refusal, origin());
      Destination destination = new Destination(version, null);
      return request.json()
          ? completedFuture(new QueryOutcome.PassOn(null, destination))
          : relay(destination, Resend.NEVER, Forwarder.Review.NONE);
    }

    private Destination destination(RiakVersion version, ReadStatement.Relayed read) {
      LongStatement statement = priced(read, version, request.query(), caller, terms);
      if (statement != null && !statement.isEnforced()) {
        statement.objection().ifPresent(refusal -> parts.log().wouldRefuse(refusal, origin()));
      }
      return new Destination(version, statement);
    }

    private CompletableFuture<QueryOutcome> select(Scan scan) {
      String name = scan.schema().name();
      table = name;
      Access access = terms.access(name, caller.address());
      Caller asking = waiting(caller, terms.policy(name, caller.address()).maxWait());
      RunningQuery query = new RunningQuery(request, form, scan, asking, sink, startNanos);
      RunningQueries.Place place = parts.running().add(query, access.limit());
      return query
          .run(() -> execute(query, scan, access, objection(access, place)))
          .whenComplete((answer, failure) -> place.close())
          .thenApply(
              answer -> {
                if (!access.observing()) {
                  parts.log().carriedOut(answer.plan(), name, origin());
                }
                rows = answer.summary().rows();
                parts.log().answered(answer, name, origin(answer.plan().size()), startNanos);
                return new QueryOutcome.Answered(name);
              });
    }

    /** What stands against a SELECT whatever its size. */
    private @Nullable Refusal objection(Access access, RunningQueries.Place place) {
      if (access.denied()) {
        return Access.denial();
      }
      return place.concurrent() > access.maxConcurrent() ? access.overLimit() : null;
    }

    private CompletableFuture<Execution.Answer> execute(
        RunningQuery query, Scan scan, Access access, @Nullable Refusal objection) {
      if (resendOf != null && resendOf.reason() == RefusalReason.CANCELLED) {
        // Most clients resend after any error, which would undo the cancelling.
        return failedFuture(new RefusedException(RunningQuery.cancelled()));
      }
      if (access.observing()) {
        return observe(query, scan, objection);
      }
      return objection != null
          ? failedFuture(new RefusedException(objection))
          : parts.executions().run(query.request(), scan, query.caller(), terms, query.sink());
    }

    /** Whether there was room shows as the query arrives, and how large it is once it has run. */
    private CompletableFuture<Execution.Answer> observe(
        RunningQuery query, Scan scan, @Nullable Refusal objection) {
      String name = scan.schema().name();
      Execution execution = parts.executor().prepare(query.request(), scan, query.caller(), terms);
      if (objection != null) {
        parts.log().wouldRefuse(objection.about(name), origin());
        return execution.runUnchecked(query.sink());
      }
      Plan onArrival = execution.assessment().preview();
      CompletableFuture<Execution.Answer> answered = execution.runUnchecked(query.sink());
      CompletableFuture<Plan> plan =
          onArrival instanceof Plan.Whole
              ? answered
                  .handle((answer, failure) -> execution.assessment())
                  .thenCompose(Assessment::inHindsight)
              : completedFuture(onArrival);
      var unused =
          plan.thenAccept(known -> parts.log().observed(known, name, origin(known.size())))
              .exceptionally(QueryRunner::logBug);
      return answered;
    }

    private CompletableFuture<QueryOutcome> relay(
        Destination destination, Resend resend, Forwarder.Review review) {
      var forwarded =
          new Forwarder.Forwarded(
              request.frame(),
              ConnectionChoice.PREFER_POOLED,
              ReplyKind.QUERY,
              resend,
              ReplyRelay.Hold.SMALL,
              destination);
      return parts
          .forwarder()
          .forward(forwarded, caller.connections(), sink, review)
          .thenApply(done -> RELAYED);
    }

    private CompletableFuture<?> review(
        ReadStatement.Relayed read, ReplySummary summary, ReplyRelay reply, boolean resent) {
      RiakError error = summary.error();
      if (error == null) {
        read.onSuccess().run();
      } else if (WriteRecorder.mayHaveStored(summary)) {
        read.onDoubt().run();
      } else if (resent
          && error.code() == RiakError.CREATE_FAILED
          && read.statement() instanceof Statement.CreateTable create) {
        return acceptIfSameTable(create, reply);
      }
      return completedFuture(null);
    }

    private CompletableFuture<?> acceptIfSameTable(Statement.CreateTable create, ReplyRelay reply) {
      return hasTableOf(create, caller)
          .thenAccept(
              same -> {
                if (same) {
                  reply.replace(
                      request.encoding() == Encoding.TTB
                          ? Frames.ttb(ByteBufAllocator.DEFAULT, term -> term.atom("tsqueryresp"))
                          : Frames.empty(ByteBufAllocator.DEFAULT, MessageCode.TS_QUERY_REPLY));
                }
              });
    }

    private QueryOutcome onFailure(Throwable failure) {
      if (!(Failures.unwrap(failure) instanceof RefusedException refused)) {
        throw new CompletionException(Failures.unwrap(failure));
      }
      return refuse(table == null ? refused.refusal() : refused.refusal().about(table));
    }

    private QueryOutcome refuse(Refusal refusal) {
      if (resendOf != null && resendOf.reason() == refusal.reason()) {
        parts.log().refusedAgain(refusal, origin());
        return new QueryOutcome.Refused(refusal, resendOf.id());
      }
      String id = parts.log().refused(refusal, origin());
      if (!WORTH_A_NEW_TRY.contains(refusal.reason())) {
        resends.onRefused(caller.connections(), sent.query(), refusal.reason(), id);
      }
      return new QueryOutcome.Refused(refusal, id);
    }

    private QueryProgress progress() {
      return caller.progress().ofExecution();
    }

    private Origin origin() {
      return origin(progress().size());
    }

    private Origin origin(@Nullable Size size) {
      HostPort node = progress().node();
      if (node == null && caller.preferredNode() != Claim.ANY_NODE) {
        node = caller.connections().address(caller.preferredNode());
      }
      return new Origin(caller.address(), request.query().sql(), form, size, node);
    }
  }

  private static @Nullable Void logBug(Throwable bug) {
    LOG.error("cannot plan an observed query", bug);
    return null;
  }
}
