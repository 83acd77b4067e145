package levee.proxy.cluster;

import com.google.protobuf.ByteString;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import levee.protocol.wire.Logins;
import levee.proxy.config.Secret;
import levee.proxy.config.Section;

/**
 * The {@code security} section, for a cluster with Riak's security on.
 *
 * @param certFile the certificate chain that clients are shown, in PEM
 * @param keyFile its private key, in unencrypted PKCS#8 PEM
 * @param nodeCaFile who signed the nodes' certificates; by default the JDK's trust store
 * @param user the service account, with which Levee pings, describes tables and counts rows
 * @param allowTrust let clients in as a user whom Riak asks for no password from Levee's address
 */
public record SecuritySettings(
    Path certFile,
    Path keyFile,
    Optional<Path> nodeCaFile,
    String user,
    Secret password,
    boolean allowTrust) {

  /** Empty if the cluster is not secured. */
  public static Optional<SecuritySettings> from(Section section) {
    Optional<Path> cert = section.optionalPath("cert_file");
    Optional<Path> key = section.optionalPath("key_file");
    Optional<Path> ca = section.optionalPath("node_ca_file");
    Optional<String> user = section.optionalText("user");
    Optional<Secret> password = section.secret("password");
    boolean allowTrust = section.onOff("allow_trust", false);
    if (cert.isEmpty() && key.isEmpty() && ca.isEmpty() && user.isEmpty() && password.isEmpty()) {
      return Optional.empty();
    }
    String needed = "is needed for a secured cluster";
    return Optional.of(
        new SecuritySettings(
            cert.orElseThrow(() -> section.invalid("cert_file", needed)),
            key.orElseThrow(() -> section.invalid("key_file", needed)),
            ca,
            user.orElseThrow(() -> section.invalid("user", needed)),
            password.orElseThrow(
                () -> section.invalid("password", "this or password_file " + needed)),
            allowTrust));
  }

  /** Towards clients: the JDK's present protocols and ciphers. */
  public SslContext clientTls() throws IOException {
    try {
      return SslContextBuilder.forServer(certFile.toFile(), keyFile.toFile())
          .sslProvider(SslProvider.JDK)
          .protocols("TLSv1.3", "TLSv1.2")
          .startTls(true)
          .build();
    } catch (IllegalArgumentException e) {
      throw new IOException(
          "security.cert_file or security.key_file: "
              + e.getMessage()
              + ". Both must be PEM, and the key PKCS#8: openssl pkcs8 -topk8 -nocrypt converts it",
          e);
    }
  }

  public NodeSecurity nodeSecurity() throws IOException {
    byte[] login = Logins.frame(ByteString.copyFromUtf8(user), password.read());
    try {
      return new NodeSecurity(nodeCaFile.map(Path::toFile).orElse(null), login);
    } catch (IllegalArgumentException e) {
      throw new IOException("security.node_ca_file: " + e.getMessage(), e);
    }
  }
}
