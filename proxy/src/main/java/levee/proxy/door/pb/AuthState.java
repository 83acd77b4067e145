package levee.proxy.door.pb;

import levee.protocol.wire.RiakError;
import levee.proxy.cluster.RiakUser;

/**
 * How far a client has got with Riak's security.
 *
 * <pre>
 *   security off:  Anyone
 *   security on:   BeforeTls --StartTLS--> BeforeLogin --Riak accepts--> LoggedIn
 * </pre>
 */
sealed interface AuthState {
  record Anyone() implements AuthState {}

  record LoggedIn(RiakUser user) implements AuthState {}

  /** A client that Riak has not accepted yet. */
  sealed interface Unauthenticated extends AuthState {
    /** What Riak answers to any request but the one it is waiting for. */
    RiakError demand();
  }

  record BeforeTls() implements Unauthenticated {
    @Override
    public RiakError demand() {
      return new RiakError(RiakError.GENERAL, "Security is enabled, please STARTTLS first");
    }
  }

  record BeforeLogin(int failures) implements Unauthenticated {
    @Override
    public RiakError demand() {
      return new RiakError(RiakError.GENERAL, "Security is enabled, please authenticate first");
    }
  }
}
