package levee.proxy.cluster;

import static levee.proxy.config.InvalidSetting.require;

import com.google.protobuf.ByteString;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import levee.protocol.wire.Logins;
import levee.proxy.config.Secret;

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

  /** The section as written: either empty, or complete. */
  public record Keys(
      Optional<Path> certFile,
      Optional<Path> keyFile,
      Optional<Path> nodeCaFile,
      Optional<String> user,
      Optional<Secret> password,
      boolean allowTrust) {
    public Keys {
      if (Stream.of(certFile, keyFile, nodeCaFile, user, password).anyMatch(Optional::isPresent)) {
        String needed = "is needed for a secured cluster";
        require("cert_file", certFile.isPresent(), needed);
        require("key_file", keyFile.isPresent(), needed);
        require("user", user.isPresent(), needed);
        require("password", password.isPresent(), "this or password_file " + needed);
      }
    }

    public Optional<SecuritySettings> settings() {
      return certFile.map(
          cert ->
              new SecuritySettings(
                  cert,
                  keyFile.orElseThrow(),
                  nodeCaFile,
                  user.orElseThrow(),
                  password.orElseThrow(),
                  allowTrust));
    }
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
    return new NodeSecurity(
        nodeTls(), Logins.frame(ByteString.copyFromUtf8(user), password.read()));
  }

  public SslContext nodeTls() throws IOException {
    try {
      return NodeSecurity.context(nodeCaFile.map(Path::toFile).orElse(null));
    } catch (IllegalArgumentException e) {
      throw new IOException("security.node_ca_file: " + e.getMessage(), e);
    }
  }
}
