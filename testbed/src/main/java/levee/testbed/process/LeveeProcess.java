package levee.testbed.process;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code levee serve} in a process of its own, on free loopback ports. */
public final class LeveeProcess implements AutoCloseable {
  private final InetSocketAddress address = Addresses.free();
  private final InetSocketAddress adminAddress = Addresses.free();
  private final Http admin = new Http(adminAddress);
  private final Child child;

  private LeveeProcess(
      InetSocketAddress node,
      List<String> flags,
      Map<String, String> environment,
      @Nullable Path log)
      throws IOException {
    child =
        new Child(
            "levee",
            folder -> {
              ProcessBuilder builder = command("serve", "--node", Addresses.format(node));
              List<String> words = builder.command();
              words.addAll(List.of("--listen", Addresses.format(address)));
              words.addAll(List.of("--admin", Addresses.format(adminAddress)));
              if (!flags.contains("--state-dir")) {
                words.addAll(List.of("--state-dir", folder.resolve("state").toString()));
              }
              words.addAll(flags);
              builder.environment().putAll(environment);
              return log == null ? builder : builder.redirectOutput(log.toFile());
            });
  }

  /** Starts Levee before a node, with no earlier state, and returns once it is ready. */
  public static LeveeProcess serve(InetSocketAddress node, String... flags)
      throws IOException, InterruptedException {
    LeveeProcess levee = launch(node, List.of(flags), Map.of());
    levee.awaitReady();
    return levee;
  }

  /** Starts Levee, and returns once its admin port answers, ready or not. */
  public static LeveeProcess launch(
      InetSocketAddress node, List<String> flags, Map<String, String> environment)
      throws IOException, InterruptedException {
    return launch(node, flags, environment, null);
  }

  /** The same, with the log in a file that outlasts the process, if one is given. */
  public static LeveeProcess launch(
      InetSocketAddress node,
      List<String> flags,
      Map<String, String> environment,
      @Nullable Path log)
      throws IOException, InterruptedException {
    var levee = new LeveeProcess(node, flags, environment, log);
    levee.child.await("listen", () -> levee.admin.get("/ready").statusCode() != 404);
    return levee;
  }

  /**
   * A {@code levee} command line. It runs the packaged jar through {@code bin/levee}, unless this
   * class was compiled outside a checkout, as by an IDE: then it runs the classes at hand.
   */
  public static ProcessBuilder command(String... arguments) {
    var words = new ArrayList<String>();
    Optional<Path> launcher = launcher();
    if (launcher.isPresent()) {
      words.add(launcher.get().toString());
    } else {
      words.addAll(List.of(Child.java(), "-XX:+UseSerialGC", "-cp"));
      words.addAll(List.of(System.getProperty("java.class.path"), "levee.proxy.app.Main"));
    }
    words.addAll(List.of(arguments));
    return new ProcessBuilder(words);
  }

  private static Optional<Path> launcher() {
    String location =
        LeveeProcess.class.getProtectionDomain().getCodeSource().getLocation().toString();
    return Stream.iterate(Path.of(URI.create(location)), path -> path != null, Path::getParent)
        .map(folder -> folder.resolve("bin/levee"))
        .filter(Files::isExecutable)
        .findFirst();
  }

  public void awaitReady() throws IOException, InterruptedException {
    child.await("become ready", () -> admin.get("/ready").statusCode() == 200);
  }

  /** Runs a command that talks to this Levee, and returns what it printed. */
  public String run(List<String> arguments) throws IOException, InterruptedException {
    ProcessBuilder builder = command(arguments.toArray(String[]::new));
    builder.environment().put("LEVEE_ADMIN_ADDRESS", Addresses.format(adminAddress));
    Child.Exit exit = Child.run(builder, Duration.ofHours(1));
    if (exit.status() != 0) {
      throw new IOException("levee " + arguments.get(0) + " failed:\n" + exit.output());
    }
    return exit.output();
  }

  /** Where clients connect. */
  public InetSocketAddress address() {
    return address;
  }

  public InetSocketAddress adminAddress() {
    return adminAddress;
  }

  public Http admin() {
    return admin;
  }

  /** The sum of a metric's series. */
  public double metric(String name) throws IOException, InterruptedException {
    return admin
        .get("/metrics")
        .body()
        .lines()
        .filter(line -> line.startsWith(name + " ") || line.startsWith(name + "{"))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
        .reduce(Double::sum)
        .orElseThrow(() -> new IOException("Levee has no metric " + name));
  }

  public ProcessHandle handle() {
    return child.handle();
  }

  /** All that Levee has logged. */
  public String output() throws IOException {
    return child.output();
  }

  @Override
  public void close() {
    child.close();
  }
}
