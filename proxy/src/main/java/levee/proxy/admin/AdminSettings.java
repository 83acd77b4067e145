package levee.proxy.admin;

import java.util.Optional;
import levee.proxy.config.HostPort;
import levee.proxy.config.Secret;

/** The {@code admin} section. */
public record AdminSettings(HostPort address, Optional<Secret> token) {
  public AdminSettings {
    // Opening the port to the network takes an explicit 0.0.0.0.
    if (address.host().isEmpty()) {
      address = new HostPort("127.0.0.1", address.port());
    }
  }
}
