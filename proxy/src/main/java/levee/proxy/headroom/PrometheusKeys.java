package levee.proxy.headroom;

import static levee.proxy.config.InvalidSetting.require;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import levee.proxy.config.Range;
import levee.proxy.config.Secret;
import levee.proxy.config.TlsFiles;

/** The {@code prometheus} section as written. */
public record PrometheusKeys(
    Optional<PrometheusUrl> url,
    HeadroomQuery.Preset preset,
    Optional<HeadroomQuery.Matchers> matchers,
    Optional<String> query,
    Optional<String> selector,
    String label,
    Map<String, String> instances,
    @Range(min = "1ms") Duration pollInterval,
    @Range(min = "1ms") Duration timeout,
    @Range(min = "1ms") Duration maxAge,
    Optional<Path> caFile,
    Optional<Path> certFile,
    Optional<Path> keyFile,
    Map<String, Secret> headers,
    Optional<String> username,
    Optional<Secret> password,
    Optional<Secret> bearerToken) {

  public PrometheusKeys {
    require("timeout", timeout.toMinutes() < 10, "must be under 10m");
    require("max_age", maxAge.compareTo(pollInterval) >= 0, "must be at least poll_interval");
    new TlsFiles(caFile, certFile, keyFile)
        .validate(url.map(PrometheusUrl::isHttps).orElse(true), "https://");
    RequestHeaders.validate(
        headers,
        password.isPresent()
            || bearerToken.isPresent()
            || url.flatMap(PrometheusUrl::credentials).isPresent());
    require(
        "username",
        username.isPresent() == password.isPresent(),
        "basic auth needs both username and password (or password_file)");
    require(
        "url",
        url.flatMap(PrometheusUrl::credentials).isEmpty()
            || (password.isEmpty() && bearerToken.isEmpty()),
        "has a user in it, and other credentials are set too; keep one");
    require(
        "username",
        password.isEmpty() || bearerToken.isEmpty(),
        "use basic auth or a token, not both");
    require(
        "selector",
        selector.map(HeadroomQuery::isSelector).orElse(true),
        "write a metric's name, with or without {matchers}");
    if (query.isEmpty()) {
      require("selector", selector.isEmpty(), "goes with query, which is not set");
      require(
          "preset",
          preset != HeadroomQuery.Preset.CADVISOR
              || matchers.isPresent()
              || !label.equals("instance"),
          "cAdvisor reports every container; pick Riak's with matchers: container=\"riak\"");
    } else {
      require(
          "query",
          preset == HeadroomQuery.Preset.NODE_EXPORTER && matchers.isEmpty(),
          "replaces preset and matchers; remove those");
      require(
          "query",
          selector.isPresent() || HeadroomQuery.isSelector(query.get()),
          "an expression has no age of its own; set selector to one of the metrics in it");
    }
  }

  /** Empty without a URL. */
  public Optional<PrometheusSettings> settings() {
    HeadroomQuery promql =
        query
            .map(bytes -> new HeadroomQuery(bytes, selector.orElse(bytes)))
            .orElseGet(() -> preset.with(matchers));
    return url.map(
        server ->
            new PrometheusSettings(
                endpoint(server), promql, label, instances, pollInterval, maxAge));
  }

  private Endpoint endpoint(PrometheusUrl server) {
    Optional<Credentials> given =
        password
            .or(() -> bearerToken)
            .map(secret -> new Credentials(username.orElse(null), secret));
    return new Endpoint(
        server.base(),
        new RequestHeaders(server.credentials().or(() -> given), headers),
        new TlsFiles(caFile, certFile, keyFile).socketFactory(),
        timeout);
  }
}
