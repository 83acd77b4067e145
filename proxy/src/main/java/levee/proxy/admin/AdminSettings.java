package levee.proxy.admin;

import levee.proxy.config.HostPort;
import levee.proxy.config.Section;

/** The {@code admin} section. */
public record AdminSettings(HostPort address) {
  static final HostPort DEFAULT_ADDRESS = new HostPort("127.0.0.1", 8088);

  public static AdminSettings from(Section admin) {
    HostPort address = admin.address("address", DEFAULT_ADDRESS);
    // The port has no authentication, so opening it to the network takes an explicit 0.0.0.0.
    return new AdminSettings(
        address.host().isEmpty() ? new HostPort(DEFAULT_ADDRESS.host(), address.port()) : address);
  }
}
