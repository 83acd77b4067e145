package levee.proxy.door.pb;

import levee.protocol.wire.RiakError;
import levee.proxy.cluster.Access;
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
  /** Whether Levee works on its requests. */
  default boolean isAdmitted() {
    return !(this instanceof Stranger);
  }

  Access access();

  record Anyone() implements AuthState {
    @Override
    public Access access() {
      return Access.ALL;
    }
  }

  record LoggedIn(RiakUser user, Access access) implements AuthState {}

  /** A client that Riak has not accepted yet. */
  sealed interface Stranger extends AuthState {
    /** What Riak answers to any request but the one it is waiting for. */
    RiakError demand();

    @Override
    default Access access() {
      throw new IllegalStateException("a stranger's queries are not read");
    }
  }

  record BeforeTls() implements Stranger {
    @Override
    public RiakError demand() {
      return new RiakError(RiakError.GENERAL, "Security is enabled, please STARTTLS first");
    }
  }

  record BeforeLogin(int failures) implements Stranger {
    @Override
    public RiakError demand() {
      return new RiakError(RiakError.GENERAL, "Security is enabled, please authenticate first");
    }
  }
}
