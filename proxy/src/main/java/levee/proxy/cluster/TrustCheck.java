package levee.proxy.cluster;

import com.github.benmanes.caffeine.cache.AsyncCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import levee.protocol.wire.Logins;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes sure that nobody gains rights by coming through Levee. Riak sees Levee's address, so a
 * {@code trust} source for that address would let anyone in. Sources are set per user, so each user
 * that logs in is tried with a wrong password, and tried again every few minutes.
 */
public final class TrustCheck {
  private static final Logger LOG = LoggerFactory.getLogger(TrustCheck.class);
  private static final Duration TRIAL_LIFE = Duration.ofMinutes(5);

  /**
   * Riak accepts at once but rejects after 5 s, longer than clients wait. So a login goes on after
   * this much silence, and an acceptance that comes later still shuts the user out.
   */
  private static final Duration TRIAL_WAIT = Duration.ofSeconds(1);

  private static final int MAX_USERS = 10_000;

  private final Connector connector;
  private final EventLoop loop;
  private final boolean allowTrust;
  private final ByteString serviceName;
  private final RiakUser service;

  /** A user is kept as long as a connection or a trial holds it. */
  private final LoadingCache<ByteString, RiakUser> users;

  private final AsyncCache<ByteString, RiakUser> trials;

  public TrustCheck(
      SecuritySettings settings, Connector connector, EventLoop loop, LongSupplier clock) {
    this.connector = connector;
    this.loop = loop;
    this.allowTrust = settings.allowTrust();
    this.users = Caffeine.newBuilder().weakValues().build(name -> new RiakUser(clock));
    this.trials =
        Caffeine.newBuilder()
            .maximumSize(MAX_USERS)
            .expireAfterWrite(TRIAL_LIFE)
            .ticker(clock::getAsLong)
            .buildAsync();
    this.serviceName = ByteString.copyFromUtf8(settings.user());
    this.service = users.get(serviceName);
  }

  /** For a login that Riak has accepted. Fails if no node could be asked. */
  public CompletableFuture<RiakUser> onLogin(ByteBuf login) {
    return vet(Logins.user(login));
  }

  /** Why Levee is not ready, going by the service account. Each call may start a trial. */
  public Optional<String> fault() {
    CompletableFuture<RiakUser> trial = vet(serviceName);
    if (!trial.isDone() || trial.isCompletedExceptionally()) {
      return Optional.of("checking that Riak rejects a wrong password");
    }
    return service.needsNoPassword()
        ? Optional.of(
            "Riak accepts a wrong password from this address: remove the trust source, or set"
                + " security.allow_trust")
        : Optional.empty();
  }

  private CompletableFuture<RiakUser> vet(ByteString name) {
    RiakUser user = users.get(name);
    if (allowTrust) {
      return CompletableFuture.completedFuture(user);
    }
    return trials.get(
        name,
        (key, executor) -> {
          CompletableFuture<RiakUser> vetted = new CompletableFuture<>();
          loop.execute(() -> tryWrongPassword(name, user, vetted));
          return vetted;
        });
  }

  private void tryWrongPassword(
      ByteString name, RiakUser user, CompletableFuture<RiakUser> vetted) {
    NodeConnections link = new NodeConnections(connector, loop);
    byte[] login = Logins.frame(name, UUID.randomUUID().toString());
    var unused =
        link.awaitHome(Topology.NONE)
            .thenCompose(
                node -> {
                  vetted.completeOnTimeout(user, TRIAL_WAIT.toNanos(), TimeUnit.NANOSECONDS);
                  return link.ask(node, Unpooled.wrappedBuffer(login));
                })
            .whenComplete(
                (accepted, failure) -> {
                  link.close();
                  if (failure != null && !(Failures.unwrap(failure) instanceof RiakException)) {
                    trials.synchronous().invalidate(name);
                    vetted.completeExceptionally(failure);
                    return;
                  }
                  if (failure == null) {
                    LOG.error(
                        "Riak accepts a wrong password for user {} from this address, so nobody is"
                            + " let in as that user; remove the trust source, or set"
                            + " security.allow_trust",
                        name.toStringUtf8());
                  }
                  user.onWrongPassword(failure == null);
                  vetted.complete(user);
                });
  }
}
