package levee.proxy.fleet;

import static levee.proxy.config.InvalidSetting.require;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import levee.proxy.config.Range;
import levee.proxy.config.Secret;
import levee.proxy.config.TlsFiles;
import org.jspecify.annotations.Nullable;

/** The settings of a Levee that shares a ledger. */
public final class FleetSettings {
  /** The {@code ledger} section. */
  public record Keys(
      Optional<LedgerUrl> url,
      Optional<Secret> password,
      Optional<Path> caFile,
      Optional<Path> certFile,
      Optional<Path> keyFile,
      String name,
      @Range(min = "1", max = "1000") int instances,
      @Range(min = "1ms", max = "10m") Duration lease,
      @Range(min = "1ms") Duration timeout) {
    public Keys {
      require("name", name.matches("[\\w.-]{1,64}"), "use up to 64 of A-Z a-z 0-9 . _ -");
      require(
          "lease",
          lease.dividedBy(3).compareTo(timeout) >= 0,
          "must be at least three times the timeout, or one slow reply would let it lapse");
      require(
          "url",
          password.isEmpty() || url.map(LedgerUrl::password).isEmpty(),
          "has a password in it, and another is set too; keep one");
      new TlsFiles(caFile, certFile, keyFile)
          .validate(url.map(LedgerUrl::tls).orElse(true), "rediss://");
    }

    public Optional<FleetSettings> settings() {
      return url.map(given -> new FleetSettings(given, this));
    }
  }

  final LedgerUrl url;

  /** Instances with the same name are one fleet, so clusters can share a Redis. */
  final String name;

  /** The fleet's size, until Redis has shown it. */
  final int instances;

  final TlsFiles tls;
  final Duration lease;
  final Duration timeout;
  private final Optional<Secret> password;

  private FleetSettings(LedgerUrl url, Keys keys) {
    this.url = url;
    this.password = keys.password;
    this.tls = new TlsFiles(keys.caFile, keys.certFile, keys.keyFile);
    this.name = keys.name;
    this.instances = keys.instances;
    this.lease = keys.lease;
    this.timeout = keys.timeout;
  }

  public TlsFiles tls() {
    return tls;
  }

  public boolean hasSameUrl(FleetSettings other) {
    return url.equals(other.url);
  }

  @Nullable String password() throws IOException {
    return password.isEmpty() ? url.password() : password.get().read();
  }
}
