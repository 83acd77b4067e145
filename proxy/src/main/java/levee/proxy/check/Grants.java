package levee.proxy.check;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.protobuf.ByteString;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import levee.protocol.sql.SqlWriter;
import levee.proxy.upstream.Failures;
import levee.proxy.upstream.RiakException;
import levee.proxy.upstream.Sender;

/** Tries the service account's permissions on each table, with statements that scan nothing. */
record Grants(Sender sender, int node, List<String> tables, Duration patience) {
  List<Finding> check(String user) throws InterruptedException {
    List<Finding> findings = new ArrayList<>();
    for (String table : tables) {
      String subject = "grants on " + table;
      List<String> missing;
      try {
        missing = missing(table);
      } catch (ExecutionException e) {
        findings.add(Finding.fail(subject, "the node stopped answering; try again"));
        break;
      }
      findings.add(
          missing.isEmpty()
              ? Finding.ok(subject, user + " may describe, select and explain")
              : Finding.fail(
                  subject,
                  "run: riak-admin security grant %s on %s to %s"
                      .formatted(String.join(",", missing), table, user)));
    }
    return findings;
  }

  private List<String> missing(String table) throws ExecutionException, InterruptedException {
    ByteString select = SqlWriter.permissionProbe(table);
    List<String> missing = new ArrayList<>();
    for (ByteString probe :
        List.of(
            SqlWriter.describe(table),
            select,
            ByteString.copyFromUtf8("EXPLAIN ").concat(select))) {
      try {
        sender.ask(node, probe).orTimeout(patience.toNanos(), NANOSECONDS).get();
      } catch (ExecutionException e) {
        RiakException answer = NodeChecks.cause(e, RiakException.class).orElseThrow(() -> e);
        Failures.missingGrant(answer).ifPresent(missing::add);
      }
    }
    return missing;
  }
}
