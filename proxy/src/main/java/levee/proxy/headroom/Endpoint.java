package levee.proxy.headroom;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;

/** How to reach Prometheus. Its {@code toString} is the URL without credentials. */
public final class Endpoint {
  private final String base;
  private final RequestHeaders headers;
  private final Optional<SSLSocketFactory> tls;
  private final Duration timeout;

  Endpoint(String base, RequestHeaders headers, Optional<SSLSocketFactory> tls, Duration timeout) {
    this.base = base;
    this.headers = headers;
    this.tls = tls;
    this.timeout = timeout;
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
    headers.read().forEach(http::setRequestProperty);
    if (http instanceof HttpsURLConnection https) {
      tls.ifPresent(https::setSSLSocketFactory);
    }
    return http;
  }

  RequestHeaders headers() {
    return headers;
  }

  boolean isHttps() {
    return base.startsWith("https:");
  }

  Duration timeout() {
    return timeout;
  }

  @Override
  public String toString() {
    return base;
  }
}
