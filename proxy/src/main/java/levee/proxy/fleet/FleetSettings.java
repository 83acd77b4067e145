package levee.proxy.fleet;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import levee.proxy.config.Secret;
import levee.proxy.config.Section;
import org.jspecify.annotations.Nullable;

/** The {@code ledger} section. */
public final class FleetSettings {
  private static final Duration LONGEST_LEASE = Duration.ofMinutes(10);

  final LedgerUrl url;

  /** Instances with the same name are one fleet, so clusters can share a Redis. */
  final String name;

  /** The fleet's size, until Redis has shown it. */
  final int instances;

  final Duration lease;
  final Duration timeout;
  private final @Nullable Secret password;

  private FleetSettings(
      LedgerUrl url,
      @Nullable Secret password,
      String name,
      int instances,
      Duration lease,
      Duration timeout) {
    this.url = url;
    this.password = password;
    this.name = name;
    this.instances = instances;
    this.lease = lease;
    this.timeout = timeout;
  }

  /** Empty for a Levee that runs alone. */
  public static Optional<FleetSettings> from(Section section) {
    Optional<LedgerUrl> given = section.optional("url", LedgerUrl::parse);
    Secret password = section.secret("password").orElse(null);
    String name = section.text("name", "default");
    int instances = section.integer("instances", 3, 1, 1000);
    Duration lease = section.positiveDuration("lease", Duration.ofSeconds(5));
    Duration timeout = section.positiveDuration("timeout", Duration.ofMillis(250));
    section.require("name", name.matches("[\\w.-]{1,64}"), "use up to 64 of A-Z a-z 0-9 . _ -");
    section.require("lease", lease.compareTo(LONGEST_LEASE) <= 0, "must be at most 10m");
    section.require(
        "lease",
        lease.dividedBy(3).compareTo(timeout) >= 0,
        "must be at least three times the timeout, or one slow reply would let it lapse");
    section.require(
        "url",
        password == null || given.map(LedgerUrl::password).isEmpty(),
        "has a password in it, and another is set too; keep one");
    return given.map(url -> new FleetSettings(url, password, name, instances, lease, timeout));
  }

  @Nullable String password() throws IOException {
    return password == null ? url.password() : password.read();
  }
}
