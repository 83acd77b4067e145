package levee.proxy.app;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import levee.protocol.result.Result;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.TableSchema;
import levee.protocol.sql.SqlWriter;
import levee.proxy.cluster.Failures;
import levee.proxy.cluster.Grants;
import levee.proxy.cluster.RiakException;
import levee.proxy.cluster.ServiceAccount;
import levee.proxy.cluster.ZoneSource;

/** Tries the service account's permissions on each table, with requests that scan nothing. */
record GrantChecks(ServiceAccount account, int node, List<String> tables, Duration timeout) {
  List<Finding> check(String user) throws InterruptedException {
    RiakVersion version = account.connections().version(node);
    String where = account.connections().versions().size() > 1 ? " in " + version.release() : "";
    List<Finding> findings = new ArrayList<>();
    for (String table : tables) {
      String subject = "grants on " + table + where;
      List<String> missing;
      try {
        missing = missing(table);
      } catch (ExecutionException e) {
        findings.add(Finding.fail(subject, "the node stopped answering; try again"));
        break;
      }
      findings.add(
          missing.isEmpty()
              ? Finding.ok(subject, user + " has all that Levee needs")
              : Finding.fail(
                  subject,
                  "run: %s grant %s on %s to %s"
                      .formatted(Grants.command(version), String.join(",", missing), table, user)));
    }
    return findings;
  }

  private List<String> missing(String table) throws ExecutionException, InterruptedException {
    List<String> missing = new ArrayList<>();
    attempt(account.ask(node, SqlWriter.permissionProbe(table)), missing);
    Optional<Result> described = attempt(account.ask(node, SqlWriter.describe(table)), missing);
    if (described.isEmpty()) {
      missing.add("riak_ts.coverage"); // it cannot be tried without the schema
      return missing;
    }
    TableSchema schema = TableSchema.fromDescribe(table, described.get().rows());
    if (schema.quantum() != null) {
      var zone = ZoneSource.byCoverage(account).ask(schema, node);
      if (zone.isPresent()) {
        attempt(zone.get(), missing);
      }
    }
    return missing;
  }

  /** Empty if Riak answers with an error, which is noted if it is a denial. */
  private <T> Optional<T> attempt(CompletableFuture<T> request, List<String> missing)
      throws ExecutionException, InterruptedException {
    try {
      return Optional.of(request.orTimeout(timeout.toNanos(), NANOSECONDS).get());
    } catch (ExecutionException e) {
      RiakException answer = NodeChecks.cause(e, RiakException.class).orElseThrow(() -> e);
      Failures.missingGrant(answer).ifPresent(missing::add);
      return Optional.empty();
    }
  }
}
