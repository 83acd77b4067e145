package levee.proxy.config;

import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.nio.file.Path;
import javax.net.ssl.SSLException;

/**
 * Finds a certificate that is not its key's, as when only one of the two files has been replaced.
 * The JDK loads such a pair, and then fails every handshake, so one is tried in memory.
 */
public final class KeyPairCheck {
  private KeyPairCheck() {}

  /** Both files must be readable PEM. The section is named in the {@link ConfigException}. */
  public static void require(String section, Path certFile, Path keyFile) throws SSLException {
    var server = new EmbeddedChannel();
    var client = new EmbeddedChannel();
    try {
      add(server, SslContextBuilder.forServer(certFile.toFile(), keyFile.toFile()));
      // Who signed the certificate does not matter here.
      add(client, SslContextBuilder.forClient().trustManager(InsecureTrustManagerFactory.INSTANCE));
      while (!client.outboundMessages().isEmpty()) {
        pass(client, server);
        pass(server, client);
      }
    } catch (DecoderException e) {
      throw new ConfigException(
          "%s.key_file is not the key of %1$s.cert_file: a handshake with them fails"
              .formatted(section));
    } finally {
      server.finishAndReleaseAll();
      client.finishAndReleaseAll();
    }
  }

  private static void add(EmbeddedChannel end, SslContextBuilder tls) throws SSLException {
    SslHandler handler = tls.sslProvider(SslProvider.JDK).build().newHandler(end.alloc());
    end.pipeline().addLast(handler);
  }

  private static void pass(EmbeddedChannel from, EmbeddedChannel to) {
    while (!from.outboundMessages().isEmpty()) {
      to.writeInbound(from.<Object>readOutbound());
    }
  }
}
