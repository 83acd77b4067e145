package levee.proxy.headroom;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.Optional;
import levee.proxy.config.HostPort;
import levee.proxy.config.Secret;

/** Where Prometheus is, apart from the credentials that the URL may have had. */
record PrometheusUrl(String base, Optional<Credentials> credentials) {
  static PrometheusUrl parse(String text) {
    String example = "write a URL, such as http://prometheus:9090";
    URI url;
    try {
      url = new URI(text.contains("://") ? text : "http://" + text);
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(example, e);
    }
    if (url.getAuthority() == null || !String.valueOf(url.getScheme()).matches("(?i)https?")) {
      throw new IllegalArgumentException(example);
    }
    // From the authority, since URI finds no host in a name with an underscore, as Compose makes.
    String address = url.getRawAuthority().substring(url.getRawAuthority().lastIndexOf('@') + 1);
    if (HostPort.parse(address, 80).host().isEmpty()) {
      throw new IllegalArgumentException(example);
    }
    if (url.getRawQuery() != null) {
      throw new IllegalArgumentException("leave out the part from ?");
    }
    // People paste the address of the API, or of the page they were looking at.
    String prefix = url.getRawPath().replaceFirst("(/api/v1(/query)?|/graph)?/*$", "");
    return new PrometheusUrl(
        url.getScheme().toLowerCase(Locale.ROOT) + "://" + address + prefix, credentialsIn(url));
  }

  private static Optional<Credentials> credentialsIn(URI url) {
    int end = url.getAuthority().lastIndexOf('@');
    if (end < 0) {
      return Optional.empty();
    }
    String[] parts = url.getAuthority().substring(0, end).split(":", 2);
    return Optional.of(new Credentials(parts[0], Secret.of(parts.length < 2 ? "" : parts[1])));
  }

  boolean isHttps() {
    return base.startsWith("https:");
  }

  @Override
  public String toString() {
    return base;
  }
}
