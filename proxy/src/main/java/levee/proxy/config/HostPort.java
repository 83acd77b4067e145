package levee.proxy.config;

import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A network address as written, not resolved.
 *
 * @param host a name or an address without brackets; empty for "every interface"
 */
public record HostPort(String host, int port) {
  private static final Pattern SYNTAX =
      Pattern.compile("(?:\\[(?<v6>[^\\]]+)]|(?<name>[\\w.-]*))(?::(?<port>\\d{1,9}))?");
  private static final int MAX_PORT = 65_535;

  public HostPort {
    if (port < 0 || port > MAX_PORT) {
      throw new IllegalArgumentException("a port is at most " + MAX_PORT);
    }
  }

  /**
   * Reads {@code host:8087}, {@code host}, {@code :8087}, {@code 8087}, {@code [::1]:8087} or
   * {@code ::1}.
   *
   * @throws IllegalArgumentException saying how to write it
   */
  public static HostPort parse(String text, int defaultPort) {
    String address = text.strip();
    if (address.contains("://")) {
      throw new IllegalArgumentException("write HOST:PORT, not a URL");
    }
    if (address.matches("\\d{1,9}")) {
      return new HostPort("", Integer.parseInt(address));
    }
    if (!address.startsWith("[") && NetUtil.isValidIpV6Address(address)) {
      if (address.matches(".*[^:]:\\d{4}")) {
        throw new IllegalArgumentException(
            "the last group may be a port; put the address in brackets, as in [::1]:8087");
      }
      return new HostPort(address, defaultPort);
    }
    Matcher parts = SYNTAX.matcher(address);
    if (address.isEmpty()
        || !parts.matches()
        || (parts.group("v6") != null && !NetUtil.isValidIpV6Address(parts.group("v6")))) {
      throw new IllegalArgumentException(
          "write HOST:PORT, such as 10.0.0.5:%d or [::1]:%<d".formatted(defaultPort));
    }
    return new HostPort(
        parts.group("v6") != null ? parts.group("v6") : parts.group("name"),
        parts.group("port") != null ? Integer.parseInt(parts.group("port")) : defaultPort);
  }

  /** The address of a bound socket. */
  public static HostPort of(InetSocketAddress address) {
    return new HostPort(NetUtil.toAddressString(address.getAddress()), address.getPort());
  }

  /** By its spelling alone: what another name resolves to can change. */
  public boolean isLoopback() {
    InetAddress literal = NetUtil.createInetAddressFromIpAddressString(host);
    return literal != null ? literal.isLoopbackAddress() : host.equalsIgnoreCase("localhost");
  }

  /** Looks the name up, and so may block. A name that is not found stays unresolved. */
  public InetSocketAddress resolve() {
    return host.isEmpty() ? new InetSocketAddress(port) : new InetSocketAddress(host, port);
  }

  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
