package levee.proxy.cluster;

import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;

/** Reads the failures of futures that talk to nodes. */
public final class Failures {
  private static final Pattern NO_GRANT =
      Pattern.compile("^Permission denied: .* does not have '(riak_\\w+\\.\\w+)'");

  private Failures() {}

  /** The failure itself, without the wrapper that a dependent future puts round it. */
  public static Throwable unwrap(Throwable failure) {
    Throwable cause = failure.getCause();
    return failure instanceof CompletionException && cause != null ? cause : failure;
  }

  /** The permission that a node found missing, such as {@code riak_ts.describe_table}. */
  public static Optional<String> missingGrant(Throwable failure) {
    return unwrap(failure) instanceof RiakException riak
        ? NO_GRANT
            .matcher(riak.error().message())
            .results()
            .map(found -> found.group(1))
            .findFirst()
        : Optional.empty();
  }

  static boolean isRejectedLogin(Throwable failure) {
    return unwrap(failure) instanceof RiakException riak
        && riak.error().message().equals("Authentication failed");
  }

  private static String describe(RiakException riak) {
    String message = riak.error().message();
    if (message.startsWith("Security is enabled")) {
      return "the cluster is secured, and Levee is not set up for that (security.*)";
    } else if (isRejectedLogin(riak)) {
      return "the node rejects the user name or password";
    }
    return missingGrant(riak)
        .map(grant -> "Levee's service account lacks the grant " + grant)
        .orElse("the node answered with error " + riak.error().code());
  }

  /** A clause fit for a client: Riak's own messages can hold names, so only their code is given. */
  public static String describe(Throwable failure) {
    Throwable cause = unwrap(failure);
    if (cause instanceof RiakException riak) {
      return describe(riak);
    }
    if (cause instanceof TimeoutException) {
      return "no node answered within max_wait";
    }
    String message = cause.getMessage();
    return cause instanceof NodeException && message != null
        ? message
        : "the node's answer could not be read";
  }
}
