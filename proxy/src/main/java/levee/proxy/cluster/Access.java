package levee.proxy.cluster;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import levee.protocol.wire.RiakError;

/** Whether a client may read a table, and so may learn anything about it. */
public interface Access {
  /** Where Riak's security is off, and for the operator. */
  Access ALL = table -> CompletableFuture.completedFuture(Optional.empty());

  /** Completes with Riak's own error if the client may not SELECT from the table. */
  CompletableFuture<Optional<RiakError>> denial(String table);
}
