package levee.proxy.relay;

import levee.protocol.wire.RiakError;
import levee.proxy.guard.Access;
import levee.proxy.security.User;

/**
 * How far a client has got with Riak's security.
 *
 * <pre>
 *   security off:  Anyone
 *   security on:   BeforeTls --StartTLS--> BeforeLogin --Riak accepts--> LoggedIn
 * </pre>
 */
sealed interface Standing {
  /** Whether Levee works on its requests. */
  default boolean isAdmitted() {
    return !(this instanceof Stranger);
  }

  Access access();

  record Anyone() implements Standing {
    @Override
    public Access access() {
      return Access.ALL;
    }
  }

  record LoggedIn(User user, Access access) implements Standing {}

  /** A client that Riak has not accepted yet. */
  sealed interface Stranger extends Standing {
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
