package levee.proxy.headroom;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import levee.proxy.config.HostPort;
import levee.proxy.config.Section;

/** How to reach Prometheus. Its {@code toString} is the URL without credentials. */
public final class Endpoint {
  private final String base;
  private final Optional<Credentials> credentials;
  private final Optional<SSLSocketFactory> tls;
  private final Duration timeout;

  private Endpoint(
      URI url,
      Optional<Credentials> credentials,
      Optional<SSLSocketFactory> tls,
      Duration timeout) {
    // People paste the address of the API, or of the page they were looking at.
    String prefix = url.getRawPath().replaceFirst("(/api/v1(/query)?|/graph)?/*$", "");
    this.base = url.getScheme().toLowerCase(Locale.ROOT) + "://" + hostAndPort(url) + prefix;
    this.credentials = credentials;
    this.tls = tls;
    this.timeout = timeout;
  }

  static Optional<Endpoint> from(Section prometheus) {
    Optional<URI> url = prometheus.optional("url", Endpoint::parseUrl);
    Duration timeout = prometheus.positiveDuration("timeout", Duration.ofSeconds(3));
    prometheus.require("timeout", timeout.toMinutes() < 10, "must be under 10m");
    Optional<SSLSocketFactory> tls =
        prometheus.optionalPath("ca_file").map(file -> trusting(file, prometheus));
    prometheus.require(
        "ca_file",
        tls.isEmpty() || url.map(u -> u.getScheme().equalsIgnoreCase("https")).orElse(true),
        "has no effect unless the URL starts with https://");
    Optional<Credentials> credentials =
        Credentials.from(prometheus, url.flatMap(Endpoint::userInfo).orElse(null));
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
    if (url.getAuthority() == null || !url.getScheme().matches("(?i)https?")) {
      throw new IllegalArgumentException(example);
    }
    if (HostPort.parse(hostAndPort(url), 80).host().isEmpty()) {
      throw new IllegalArgumentException(example);
    }
    if (url.getRawQuery() != null) {
      throw new IllegalArgumentException("leave out the part from ?");
    }
    return url;
  }

  // From the authority, since URI finds no host in a name with an underscore, as Compose makes.
  private static String hostAndPort(URI url) {
    return url.getRawAuthority().substring(url.getRawAuthority().lastIndexOf('@') + 1);
  }

  private static Optional<String> userInfo(URI url) {
    int end = url.getAuthority().lastIndexOf('@');
    return end < 0 ? Optional.empty() : Optional.of(url.getAuthority().substring(0, end));
  }

  private static SSLSocketFactory trusting(Path caFile, Section prometheus) {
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
      return context.getSocketFactory();
    } catch (IOException e) {
      throw prometheus.invalid("ca_file", "cannot read the file " + caFile);
    } catch (GeneralSecurityException e) {
      throw prometheus.invalid("ca_file", caFile + " holds no PEM certificate");
    }
  }

  /**
   * A GET below the base URL, not yet sent. Throws if the credentials cannot be read.
   *
   * <p>Not the JDK's HttpClient: that sets up TLS even for plain HTTP, which delays readiness.
   */
  HttpURLConnection prepare(String pathAndQuery) throws IOException {
    var http = (HttpURLConnection) URI.create(base + pathAndQuery).toURL().openConnection();
    http.setConnectTimeout(Math.toIntExact(timeout.toMillis()));
    http.setReadTimeout(Math.toIntExact(timeout.toMillis()));
    http.setInstanceFollowRedirects(false); // credentials go only where the operator said
    http.setRequestProperty("Accept", "application/json");
    if (credentials.isPresent()) {
      http.setRequestProperty("Authorization", credentials.get().header());
    }
    if (http instanceof HttpsURLConnection https) {
      tls.ifPresent(https::setSSLSocketFactory);
    }
    return http;
  }

  Duration timeout() {
    return timeout;
  }

  @Override
  public String toString() {
    return base;
  }
}
