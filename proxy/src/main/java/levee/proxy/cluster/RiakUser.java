package levee.proxy.cluster;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.LongSupplier;
import levee.protocol.schema.RiakVersion;
import levee.protocol.sql.SqlWriter;
import levee.protocol.wire.ReplyKind;
import levee.protocol.wire.RiakError;
import org.jspecify.annotations.Nullable;

/** What Levee has found out about one of Riak's users, for all the connections logged in as it. */
public final class RiakUser {
  /** After a grant is revoked, refusals can go on quoting sizes for this long. Rows never pass. */
  private static final Duration GRANT_LIFE = Duration.ofSeconds(5);

  private static final int MAX_TABLES = 1000;

  /** Each version asks for a grant of its own name. */
  private record Permission(RiakVersion version, String table) {}

  private final Cache<Permission, Boolean> readable;
  private volatile boolean needsNoPassword;

  RiakUser(LongSupplier clock) {
    this.readable =
        Caffeine.newBuilder()
            .maximumSize(MAX_TABLES)
            .expireAfterWrite(GRANT_LIFE)
            .ticker(clock::getAsLong)
            .executor(Runnable::run)
            .build();
  }

  /** Whether Riak accepted a wrong password for it, so that a login proves nothing. */
  public boolean needsNoPassword() {
    return needsNoPassword;
  }

  void onWrongPassword(boolean accepted) {
    needsNoPassword = accepted;
  }

  /**
   * Riak's own error, if this user may not SELECT from the table.
   *
   * @param connections logged in as this user
   */
  public CompletableFuture<Optional<RiakError>> denial(
      RiakVersion version, String table, NodeConnections connections) {
    var permission = new Permission(version, table);
    if (readable.getIfPresent(permission) != null) {
      return completedFuture(Optional.empty());
    }
    return connections
        .lookUp(
            connections.home(Topology.NONE),
            version,
            ReplyKind.QUERY,
            () -> ServiceAccount.query(SqlWriter.permissionProbe(table)))
        .handle((reply, failure) -> denialIn(permission, failure));
  }

  /** Riak checks permission before it compiles, and only what comes later has a code of its own. */
  private Optional<RiakError> denialIn(Permission permission, @Nullable Throwable failure) {
    if (failure != null) {
      if (!(Failures.unwrap(failure) instanceof RiakException riak)) {
        throw new CompletionException(Failures.unwrap(failure));
      }
      if (riak.error().code() != RiakError.SUBMIT) {
        return Optional.of(riak.error());
      }
    }
    readable.put(permission, true);
    return Optional.empty();
  }
}
