package levee.proxy.headroom;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import levee.proxy.config.Section;

/** How to reach Prometheus. Its {@code toString} is the URL without credentials. */
public final class Endpoint {
  private final String base;
  private final Optional<Credentials> credentials;
  private final Optional<SSLContext> tls;
  private final Duration timeout;

  private Endpoint(
      URI url, Optional<Credentials> credentials, Optional<SSLContext> tls, Duration timeout) {
    // People paste the address of the API, or of the page they were looking at.
    String prefix = url.getRawPath().replaceFirst("(/api/v1(/query)?|/graph)?/*$", "");
    String port = url.getPort() < 0 ? "" : ":" + url.getPort();
    this.base = url.getScheme().toLowerCase(Locale.ROOT) + "://" + url.getHost() + port + prefix;
    this.credentials = credentials;
    this.tls = tls;
    this.timeout = timeout;
  }

  static Optional<Endpoint> from(Section prometheus) {
    Optional<URI> url = prometheus.optional("url", Endpoint::parseUrl);
    Duration timeout = prometheus.positiveDuration("timeout", Duration.ofSeconds(3));
    Optional<SSLContext> tls =
        prometheus.optionalPath("ca_file").map(file -> trusting(file, prometheus));
    prometheus.require(
        "ca_file",
        tls.isEmpty() || url.map(u -> u.getScheme().equalsIgnoreCase("https")).orElse(true),
        "has no effect unless the URL starts with https://");
    Optional<Credentials> credentials =
        Credentials.from(prometheus, url.map(URI::getUserInfo).orElse(null));
    return url.map(address -> new Endpoint(address, credentials, tls, timeout));
  }

  private static URI parseUrl(String text) {
    String example = "write a URL, such as http://prometheus:9090";
    URI url;
    try {
      url = new URI(text.contains("://") ? text : "http://" + text);
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(example, e);
    }
    if (url.getHost() == null && String.valueOf(url.getAuthority()).contains("_")) {
      throw new IllegalArgumentException("Java allows no _ in a URL's host; use an alias or an IP");
    }
    if (url.getHost() == null || url.getPort() > 65_535 || !url.getScheme().matches("(?i)https?")) {
      throw new IllegalArgumentException(example);
    }
    if (url.getRawQuery() != null) {
      throw new IllegalArgumentException("leave out the part from ?");
    }
    return url;
  }

  private static SSLContext trusting(Path caFile, Section prometheus) {
    try (InputStream pem = Files.newInputStream(caFile)) {
      KeyStore authorities = KeyStore.getInstance(KeyStore.getDefaultType());
      authorities.load(null, null);
      for (Certificate ca : CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
        authorities.setCertificateEntry("ca" + authorities.size(), ca);
      }
      prometheus.require("ca_file", authorities.size() > 0, caFile + " holds no PEM certificate");
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(authorities);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return context;
    } catch (IOException e) {
      throw prometheus.invalid("ca_file", "cannot read the file " + caFile);
    } catch (GeneralSecurityException e) {
      throw prometheus.invalid("ca_file", caFile + " holds no PEM certificate");
    }
  }

  /** Follows no redirect, so that credentials go only where the operator said. */
  HttpClient newHttpClient() {
    HttpClient.Builder client =
        HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(timeout);
    tls.ifPresent(client::sslContext);
    return client.build();
  }

  /** A GET below the base URL. Throws if the credentials cannot be read. */
  HttpRequest request(String pathAndQuery) throws IOException {
    HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(base + pathAndQuery));
    if (credentials.isPresent()) {
      request.header("Authorization", credentials.get().header());
    }
    return request.build();
  }

  /** For a whole call, from connecting to the last byte. */
  Duration timeout() {
    return timeout;
  }

  @Override
  public String toString() {
    return base;
  }
}
