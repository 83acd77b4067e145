package levee.proxy.config;

import static levee.proxy.config.InvalidSetting.require;

import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocketFactory;

/**
 * The PEM files with which Levee dials a TLS server. Every section names them alike.
 *
 * @param caFile replaces the JVM's trusted authorities
 * @param certFile the client certificate, with its chain
 * @param keyFile its unencrypted PKCS#8 key
 */
public record TlsFiles(Optional<Path> caFile, Optional<Path> certFile, Optional<Path> keyFile) {
  private static final int MAX_FILE_BYTES = 4_000_000;

  /**
   * Throws an {@link InvalidSetting} for the first key that cannot be used.
   *
   * @param tls false if the section's URL is a plain one
   * @param scheme the start of a URL that uses TLS
   */
  public void validate(boolean tls, String scheme) {
    String noEffect = "has no effect unless the URL starts with " + scheme;
    require("ca_file", tls || caFile.isEmpty(), noEffect);
    require("cert_file", tls || certFile.isEmpty(), noEffect);
    require("cert_file", certFile.isEmpty() || keyFile.isPresent(), "needs key_file too");
    require("key_file", keyFile.isEmpty() || certFile.isPresent(), "needs cert_file too");
    var unused = socketFactory();
  }

  /** Reads the files. Empty if there are none, and the JVM's defaults apply. */
  public Optional<SSLSocketFactory> socketFactory() {
    if (caFile.isEmpty() && certFile.isEmpty()) {
      return Optional.empty();
    }
    SslContextBuilder tls = SslContextBuilder.forClient().sslProvider(SslProvider.JDK);
    caFile.map(path -> readable("ca_file", path)).ifPresent(file -> trust(tls, file));
    if (certFile.isPresent() && keyFile.isPresent()) {
      identify(tls, readable("cert_file", certFile.get()), readable("key_file", keyFile.get()));
    }
    try {
      return Optional.of(((JdkSslContext) tls.build()).context().getSocketFactory());
    } catch (SSLException e) {
      throw new InvalidSetting(
          certFile.isPresent() ? "cert_file" : "ca_file",
          "this JVM cannot use it: " + e.getMessage());
    }
  }

  private static void trust(SslContextBuilder tls, File authorities) {
    try {
      tls.trustManager(authorities);
    } catch (IllegalArgumentException e) {
      throw new InvalidSetting("ca_file", "it holds no PEM certificate");
    }
  }

  private static void identify(SslContextBuilder tls, File chain, File key) {
    try {
      tls.keyManager(chain, key);
    } catch (IllegalArgumentException e) {
      throw new InvalidSetting(
          "cert_file",
          e.getMessage()
              + ". Both must be PEM, and the key PKCS#8: openssl pkcs8 -topk8 -nocrypt converts it");
    }
  }

  private static File readable(String key, Path file) {
    require(
        key,
        Files.isRegularFile(file) && Files.isReadable(file),
        "cannot read the file " + InvalidSetting.shown(file.toString()));
    require(key, file.toFile().length() <= MAX_FILE_BYTES, "it is too large to be a PEM file");
    return file.toFile();
  }
}
