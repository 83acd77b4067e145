package levee.testbed.fleet;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import levee.testbed.process.Addresses;
import levee.testbed.process.Child;
import levee.testbed.process.Programs;

/** The {@code redis-server} on the PATH, on a free loopback port. It saves nothing. */
public final class RedisProcess implements AutoCloseable {
  private final InetSocketAddress address = Addresses.free();
  private final List<String> command = new ArrayList<>(List.of("redis-server"));
  private Child child;

  /** Skips the test if there is no Redis, unless CI=true. */
  public RedisProcess(String... options) throws IOException, InterruptedException {
    this(List.of(), options);
  }

  static RedisProcess sentinel(Path settings) throws IOException, InterruptedException {
    return new RedisProcess(List.of(settings.toString(), "--sentinel"));
  }

  private RedisProcess(List<String> first, String... options)
      throws IOException, InterruptedException {
    Programs.require("redis-server");
    command.addAll(first);
    command.addAll(List.of("--bind", address.getAddress().getHostAddress(), "--save", ""));
    command.addAll(List.of("--port", String.valueOf(address.getPort())));
    command.addAll(List.of(options));
    startEmpty();
  }

  void startEmpty() throws IOException, InterruptedException {
    if (child != null) {
      child.close();
    }
    child = new Child("redis", folder -> new ProcessBuilder(command).directory(folder.toFile()));
    child.await(
        "listen",
        () -> {
          try (var socket = new Socket(address.getAddress(), address.getPort())) {
            return socket.isConnected();
          }
        });
  }

  void kill() {
    child.handle().destroyForcibly();
    child.handle().onExit().join();
  }

  InetSocketAddress address() {
    return address;
  }

  public String url() {
    return "redis://" + Addresses.format(address);
  }

  @Override
  public void close() {
    child.close();
  }
}
