package levee.proxy.admin;

import java.io.IOException;
import java.util.Optional;
import levee.proxy.config.HostPort;
import levee.proxy.config.Secret;
import levee.proxy.config.Section;

/**
 * The {@code admin} section.
 *
 * @param token required unless the address is on loopback
 */
public record AdminSettings(HostPort address, Optional<Secret> token) {
  private static final HostPort DEFAULT_ADDRESS = new HostPort("127.0.0.1", 8088);

  public static AdminSettings from(Section admin) {
    AdminSettings settings = forClient(admin);
    admin.require(
        "address",
        settings.address.isLoopback() || settings.token.isPresent(),
        "an address other than localhost needs a token; set LEVEE_ADMIN_TOKEN or admin.token_file");
    try {
      if (settings.token.isPresent()) {
        var unused = settings.token.get().readToken();
      }
    } catch (IOException e) {
      throw admin.invalid("token", String.valueOf(e.getMessage()));
    }
    return settings;
  }

  /** A client leaves it to the server to ask for a token. */
  static AdminSettings forClient(Section admin) {
    HostPort address = admin.address("address", DEFAULT_ADDRESS);
    // Opening the port to the network takes an explicit 0.0.0.0.
    return new AdminSettings(
        address.host().isEmpty() ? new HostPort(DEFAULT_ADDRESS.host(), address.port()) : address,
        admin.secret("token"));
  }
}
