package levee.proxy.cluster;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.node.TextNode;
import com.github.benmanes.caffeine.cache.AsyncLoadingCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.EventLoop;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.LongSupplier;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import levee.protocol.wire.Logins;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes sure that nobody gains rights by coming through Levee. Riak sees Levee's address, so a
 * {@code trust} source for that address would let anyone in.
 *
 * <p>A login counts only once Riak has also rejected a wrong password for its user, which takes
 * Riak 5 s. That proves this one password right, so the proof is kept for it alone, and a source
 * that is changed later opens no gap. Proofs are renewed in the background.
 */
public final class TrustCheck {
  private static final Logger LOG = LoggerFactory.getLogger(TrustCheck.class);
  private static final Duration RENEWAL = Duration.ofMinutes(5);
  private static final int MAX_LOGINS = 10_000;
  private static final String DIGEST = "HmacSHA256";

  /** A user, and a digest of the password under a key that dies with the process. */
  private record Login(ByteString user, ByteString digest) {}

  private final Connector connector;
  private final EventLoop loop;
  private final boolean allowTrust;
  private final SecretKeySpec digestKey = new SecretKeySpec(SecureRandom.getSeed(32), DIGEST);
  private final Login serviceLogin;
  private final RiakUser service;

  /** A user is kept as long as a connection or a proof holds it. */
  private final LoadingCache<ByteString, RiakUser> users;

  private final AsyncLoadingCache<Login, Optional<RiakUser>> checked;

  public TrustCheck(
      SecuritySettings settings, Connector connector, EventLoop loop, LongSupplier clock) {
    this.connector = connector;
    this.loop = loop;
    this.allowTrust = settings.allowTrust();
    this.users = Caffeine.newBuilder().weakValues().build(name -> new RiakUser(clock));
    this.checked =
        Caffeine.newBuilder()
            .maximumSize(MAX_LOGINS)
            .refreshAfterWrite(RENEWAL)
            .ticker(clock::getAsLong)
            .buildAsync((login, executor) -> tryWrongPassword(login.user()));
    this.serviceLogin = new Login(ByteString.copyFromUtf8(settings.user()), ByteString.EMPTY);
    this.service = users.get(serviceLogin.user());
  }

  /**
   * The user of a login that Riak has accepted, or empty if it would accept any. Fails if no node
   * gave a clear answer.
   */
  public CompletableFuture<Optional<RiakUser>> onLogin(ByteBuf login) {
    try {
      Mac mac = Mac.getInstance(DIGEST);
      mac.init(digestKey);
      byte[] digest = mac.doFinal(ByteBufUtil.getBytes(login));
      return check(new Login(Logins.user(login), ByteString.copyFrom(digest)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  public CompletableFuture<Optional<RiakUser>> checkServiceAccount() {
    return check(serviceLogin);
  }

  /** Why Levee is not ready, going by the service account. Each call may start a check. */
  public Optional<String> fault() {
    CompletableFuture<?> check = checkServiceAccount();
    if (service.needsNoPassword()) {
      return Optional.of(
          "Riak accepts a wrong password from this address: remove the trust source, or set"
              + " security.allow_trust");
    }
    return check.isDone() && !check.isCompletedExceptionally()
        ? Optional.empty()
        : Optional.of("checking that Riak rejects a wrong password");
  }

  private CompletableFuture<Optional<RiakUser>> check(Login login) {
    if (allowTrust) {
      return completedFuture(Optional.of(users.get(login.user())));
    }
    // Riak accepts at once, so asking again costs little, and shows when the source is gone.
    RiakUser user = users.get(login.user());
    checked.asMap().computeIfPresent(login, (key, check) -> isOutdated(check, user) ? null : check);
    return checked.get(login);
  }

  private static boolean isOutdated(CompletableFuture<Optional<RiakUser>> check, RiakUser user) {
    return check.isDone()
        && !check.isCompletedExceptionally()
        && (check.join().isEmpty() || user.needsNoPassword());
  }

  private CompletableFuture<Optional<RiakUser>> tryWrongPassword(ByteString name) {
    NodeConnections connections = new NodeConnections(connector, loop);
    byte[] login = Logins.frame(name, UUID.randomUUID().toString());
    return completedFuture(Topology.NONE)
        .thenComposeAsync(connections::awaitHome, loop)
        .thenCompose(node -> connections.ask(node, () -> Unpooled.wrappedBuffer(login)))
        .handle(
            (accepted, failure) -> {
              connections.close();
              if (failure != null && !Failures.isRejectedLogin(failure)) {
                throw new CompletionException(Failures.unwrap(failure));
              }
              RiakUser user = users.get(name);
              if (failure == null && !user.needsNoPassword()) {
                LOG.error(
                    "Riak accepts a wrong password for user {} from this address, so nobody is let"
                        + " in as that user; remove the trust source, or set security.allow_trust",
                    new TextNode(name.toStringUtf8()));
              }
              user.onWrongPassword(failure == null);
              return failure == null ? Optional.empty() : Optional.of(user);
            });
  }
}
