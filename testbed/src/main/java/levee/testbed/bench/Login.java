package levee.testbed.bench;

import static levee.testbed.client.FrameSocket.HEAP;

import com.google.protobuf.ByteString;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLSocket;
import levee.protocol.wire.Frames;
import levee.protocol.wire.Logins;
import levee.protocol.wire.MessageCode;
import levee.proxy.app.ServerSettings;
import levee.proxy.cluster.SecuritySettings;
import levee.proxy.config.Config;
import levee.testbed.client.RiakConnection;

/** How the load gets into a secured node, and into a Levee before it. */
final class Login {
  static final Call START_TLS =
      new Call(
          Call.direct(Frames.empty(HEAP, MessageCode.START_TLS)),
          Call.direct(Frames.empty(HEAP, MessageCode.START_TLS)));

  private static final String PROTOCOL = "TLSv1.2";

  /** One that Riak knows, and one that Levee accepts from a client. */
  private static final List<String> CIPHERS =
      List.of("TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA256", "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256");

  private final Path file;
  private final JdkSslContext tls;
  private final Call call;

  /** Logs in as the service account of this settings file, and trusts its two certificates. */
  Login(Path file) throws IOException {
    this.file = file;
    SecuritySettings security =
        ServerSettings.from(Config.load(file, Map.of(), List.of()))
            .security()
            .filter(section -> section.nodeCaFile().isPresent())
            .orElseThrow(() -> new IOException(file + " must set security.node_ca_file"));
    String trusted =
        Files.readString(security.nodeCaFile().orElseThrow())
            + Files.readString(security.certFile());
    // Riak's TLS stack crashes on a hello that offers a newer scheme.
    System.setProperty("jdk.tls.client.SignatureSchemes", "rsa_pkcs1_sha256");
    tls =
        (JdkSslContext)
            SslContextBuilder.forClient()
                .sslProvider(SslProvider.JDK)
                .protocols(PROTOCOL)
                .ciphers(CIPHERS)
                .endpointIdentificationAlgorithm(null)
                .trustManager(
                    new ByteArrayInputStream(ByteString.copyFromUtf8(trusted).toByteArray()))
                .build();
    byte[] request =
        Logins.frame(ByteString.copyFromUtf8(security.user()), security.password().read());
    call =
        new Call(
            Call.direct(Unpooled.wrappedBuffer(request)),
            Call.direct(Frames.empty(HEAP, Logins.CODE + 1)));
  }

  /** What gives a Levee the same settings. */
  List<String> flags() {
    return List.of("--config", file.toString());
  }

  /** Call it once {@link #START_TLS} is answered, and then make the call that it returns. */
  Call encrypt(Channel channel) {
    channel.pipeline().addFirst(tls.newHandler(channel.alloc()));
    return call;
  }

  RiakConnection connect(InetSocketAddress server) throws IOException {
    var connection = new RiakConnection(server);
    try {
      connection.exchange(START_TLS.request()).requireSuccess();
      connection.wrap(this::encrypt);
      connection.exchange(call.request()).requireSuccess();
      return connection;
    } catch (IOException e) {
      connection.close();
      throw new IOException("cannot log in to " + server + ": " + e.getMessage(), e);
    }
  }

  private Socket encrypt(Socket plain) throws IOException {
    var socket =
        (SSLSocket)
            tls.context().getSocketFactory().createSocket(plain, null, plain.getPort(), true);
    socket.setEnabledProtocols(new String[] {PROTOCOL});
    socket.setEnabledCipherSuites(CIPHERS.toArray(String[]::new));
    return socket;
  }
}
