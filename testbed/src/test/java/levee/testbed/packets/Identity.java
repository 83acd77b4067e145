package levee.testbed.packets;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import levee.testbed.process.Child;

/** A fresh self-signed certificate, as PEM files and as a context that shows and trusts it. */
public record Identity(Path certFile, Path keyFile, SSLContext context) {
  private static final String SECRET = "changeit";

  /** The name is a subject alternative name, such as {@code ip:127.0.0.1}. */
  public static Identity create(Path parent, String name) throws Exception {
    return create(parent, name, "RSA");
  }

  static Identity create(Path parent, String name, String keyAlgorithm) throws Exception {
    Path folder = Files.createTempDirectory(parent, "tls");
    Path file = folder.resolve("store.p12");
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    List<String> command =
        List.of(
            keytool,
            "-genkeypair",
            "-alias",
            "it",
            "-keyalg",
            keyAlgorithm,
            "-dname",
            "CN=test",
            "-ext",
            "san=" + name,
            "-keystore",
            file.toString(),
            "-storepass",
            SECRET);
    Child.Exit exit = Child.run(new ProcessBuilder(command), Duration.ofMinutes(2));
    assertThat(exit.status()).as(exit.output()).isZero();

    KeyStore store = KeyStore.getInstance(file.toFile(), SECRET.toCharArray());
    var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, SECRET.toCharArray());
    var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(store);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    return new Identity(
        pem(folder, "CERTIFICATE", store.getCertificate("it").getEncoded()),
        pem(folder, "PRIVATE KEY", store.getKey("it", SECRET.toCharArray()).getEncoded()),
        context);
  }

  private static Path pem(Path folder, String kind, byte[] der) throws IOException {
    String body = Base64.getMimeEncoder().encodeToString(der);
    return Files.writeString(
        Files.createTempFile(folder, "", ".pem"),
        "-----BEGIN %s-----\n%s\n-----END %1$s-----\n".formatted(kind, body));
  }

  SSLSocket handshake(Socket plain, boolean asClient) throws IOException {
    var socket =
        (SSLSocket)
            context.getSocketFactory().createSocket(plain, "127.0.0.1", plain.getPort(), true);
    socket.setUseClientMode(asClient);
    socket.startHandshake();
    return socket;
  }
}
