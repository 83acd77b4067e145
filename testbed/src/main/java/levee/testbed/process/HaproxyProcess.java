package levee.testbed.process;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import levee.protocol.wire.MessageCode;
import levee.testbed.client.RiakConnection;

/** The {@code haproxy} on the PATH, as a plain TCP balancer before one node. */
public final class HaproxyProcess implements AutoCloseable {
  private final InetSocketAddress address = Addresses.free();
  private final Child child;

  public HaproxyProcess(InetSocketAddress node) throws IOException, InterruptedException {
    String config =
        """
        defaults
          mode tcp
          maxconn 4096
          timeout connect 5s
          timeout client 10m
          timeout server 10m
        listen riak
          bind %s
          server node %s
        """
            .formatted(Addresses.format(address), Addresses.format(node));
    child =
        new Child(
            "haproxy",
            folder -> {
              Path file = Files.writeString(folder.resolve("haproxy.cfg"), config);
              return new ProcessBuilder("haproxy", "-db", "-f", file.toString());
            });
    child.await("relay a ping", this::relays);
  }

  private boolean relays() throws IOException {
    try (var connection = new RiakConnection(address)) {
      // A secured node answers with an error.
      int code = connection.ping().code();
      return code == MessageCode.PONG || code == MessageCode.ERROR;
    }
  }

  public ProcessHandle handle() {
    return child.handle();
  }

  public InetSocketAddress address() {
    return address;
  }

  @Override
  public void close() {
    child.close();
  }
}
