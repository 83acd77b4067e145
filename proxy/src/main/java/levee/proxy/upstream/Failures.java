package levee.proxy.upstream;

import java.util.concurrent.CompletionException;

/** Reads the failures of futures that talk to nodes. */
public final class Failures {
  private Failures() {}

  /** The failure itself, without the wrapper that a dependent future puts round it. */
  public static Throwable unwrap(Throwable failure) {
    Throwable cause = failure.getCause();
    return failure instanceof CompletionException && cause != null ? cause : failure;
  }

  /** A clause fit for a client: Riak's own messages can hold names, so only their code is given. */
  public static String describe(Throwable failure) {
    Throwable cause = unwrap(failure);
    if (cause instanceof RiakException riak) {
      return "the node answered with error " + riak.error().code();
    }
    if (cause instanceof DeniedException denied) {
      return denied.denied().detail();
    }
    String message = cause.getMessage();
    return cause instanceof LinkException && message != null
        ? message
        : "the node's answer could not be read";
  }
}
