package levee.proxy.cluster;

import io.netty.channel.Channel;
import io.netty.handler.ssl.IdentityCipherSuiteFilter;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import java.io.File;
import java.security.AlgorithmConstraints;
import java.security.AlgorithmParameters;
import java.security.CryptoPrimitive;
import java.security.Key;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MessageCode;
import levee.proxy.config.HostPort;
import org.jspecify.annotations.Nullable;

/**
 * How Levee reaches the nodes of a secured cluster. Riak's TLS stack crashes on a hello that offers
 * a signature scheme newer than itself, so these connections alone are held to what it knows. The
 * node's certificate and name are verified.
 */
public final class NodeSecurity {
  private final byte[] serviceLogin;
  private volatile SslContext tls;

  NodeSecurity(SslContext tls, byte[] serviceLogin) {
    this.tls = tls;
    this.serviceLogin = serviceLogin.clone();
  }

  /** Without a CA file, the JDK's own trust store decides. */
  static SslContext context(@Nullable File caFile) throws SSLException {
    return SslContextBuilder.forClient()
        .sslProvider(SslProvider.JDK)
        .protocols("TLSv1.2")
        // All that the JVM's policy allows. Netty's own list has few that Riak knows.
        .ciphers(null, IdentityCipherSuiteFilter.INSTANCE_DEFAULTING_TO_SUPPORTED_CIPHERS)
        .endpointIdentificationAlgorithm("HTTPS")
        .trustManager(caFile)
        .build();
  }

  /** For the connections that are opened from now on. */
  public void use(SslContext changed) {
    tls = changed;
  }

  byte[] serviceLogin() {
    return serviceLogin;
  }

  /** Fails with a {@link NodeException}. */
  CompletableFuture<Void> startTls(NodeConnection connection, HostPort node) {
    Channel channel = connection.channel();
    return connection
        .ask(Frames.empty(channel.alloc(), MessageCode.START_TLS))
        .exceptionallyCompose(
            failure ->
                CompletableFuture.failedFuture(
                    Failures.unwrap(failure) instanceof RiakException declined
                        ? NodeException.unsent("the node's security is off", declined)
                        : failure))
        .thenCompose(agreed -> handshake(channel, node));
  }

  CompletableFuture<Void> handshake(Channel channel, HostPort node) {
    SslHandler handler = tls.newHandler(channel.alloc(), node.host(), node.port());
    SSLParameters parameters = handler.engine().getSSLParameters();
    parameters.setAlgorithmConstraints(new OnlyTls12Signatures());
    handler.engine().setSSLParameters(parameters);
    CompletableFuture<Void> secured = new CompletableFuture<>();
    handler
        .handshakeFuture()
        .addListener(
            done -> {
              if (done.isSuccess()) {
                secured.complete(null);
              } else {
                secured.completeExceptionally(
                    NodeException.unsent("the TLS handshake with the node failed", done.cause()));
              }
            });
    channel.pipeline().addFirst(handler);
    return secured;
  }

  /** Java 17 can set the schemes only for the whole JVM, but it asks these constraints of each. */
  private static final class OnlyTls12Signatures implements AlgorithmConstraints {
    private static final Pattern OTHER_SCHEME =
        Pattern.compile("(rsa_pss|ecdsa_brainpool|dsa_|ed\\d|mldsa).*");

    @Override
    public boolean permits(
        Set<CryptoPrimitive> primitives, String algorithm, AlgorithmParameters parameters) {
      return !OTHER_SCHEME.matcher(algorithm).matches();
    }

    @Override
    public boolean permits(Set<CryptoPrimitive> primitives, Key key) {
      return true;
    }

    @Override
    public boolean permits(
        Set<CryptoPrimitive> primitives,
        String algorithm,
        Key key,
        AlgorithmParameters parameters) {
      return permits(primitives, algorithm, parameters);
    }
  }
}
