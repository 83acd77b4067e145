package levee.testbed.process;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URI;
import picocli.CommandLine.ITypeConverter;

/** Socket addresses as command lines spell them. */
public final class Addresses {
  private Addresses() {}

  public static InetSocketAddress loopback(int port) {
    return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
  }

  /** A loopback address on which nothing listens, for a process that cannot choose its own. */
  public static InetSocketAddress free() throws IOException {
    try (var socket = new ServerSocket()) {
      socket.bind(loopback(0));
      return loopback(socket.getLocalPort());
    }
  }

  public static String format(InetSocketAddress address) {
    String host = address.getAddress().getHostAddress();
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
  }

  public static InetSocketAddress parse(String text) {
    URI uri = URI.create("tcp://" + text.strip());
    if (uri.getHost() == null || uri.getPort() < 0) {
      throw new IllegalArgumentException("expected HOST:PORT, not '" + text + "'");
    }
    var address = new InetSocketAddress(uri.getHost(), uri.getPort());
    if (address.isUnresolved()) {
      throw new IllegalArgumentException("unknown host " + uri.getHost());
    }
    return address;
  }

  /** Reads a HOST:PORT option. */
  public static final class Converter implements ITypeConverter<InetSocketAddress> {
    @Override
    public InetSocketAddress convert(String text) {
      return parse(text);
    }
  }
}
