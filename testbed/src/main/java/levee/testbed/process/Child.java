package levee.testbed.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A child process and its scratch folder. Neither outlives this JVM's orderly exit. */
public final class Child implements AutoCloseable {
  /** Something to wait for. An I/O failure means "not yet". */
  public interface Condition {
    boolean holds() throws IOException, InterruptedException;
  }

  /** Describes the process, given a folder for its files. Its output may go to a file elsewhere. */
  public interface Launch {
    ProcessBuilder in(Path folder) throws IOException;
  }

  /** How a process ended. The output holds both its streams. */
  public record Exit(int status, String output) {}

  /** Generous, since a busy machine must not fail an experiment. */
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final String name;
  private final Path folder;
  private final Path logFile;
  private final Process process;
  private final Thread exitHook = new Thread(this::stop);

  public Child(String name, Launch launch) throws IOException {
    this.name = name;
    folder = Files.createTempDirectory("levee-testbed-");
    try {
      ProcessBuilder builder = launch.in(folder).redirectErrorStream(true);
      File chosen = builder.redirectOutput().file();
      logFile = chosen == null ? folder.resolve("output.log") : chosen.toPath();
      process = builder.redirectOutput(logFile.toFile()).start();
    } catch (IOException e) {
      delete(folder);
      throw e;
    }
    Runtime.getRuntime().addShutdownHook(exitHook);
  }

  /** Runs a process to its end. */
  public static Exit run(ProcessBuilder builder, Duration limit)
      throws IOException, InterruptedException {
    try (var child = new Child(builder.command().get(0), folder -> builder)) {
      if (!child.process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS)) {
        throw child.failure("did not end in " + limit.toSeconds() + " s");
      }
      return new Exit(child.process.exitValue(), child.output());
    }
  }

  public static Optional<Path> onPath(String program) {
    return Arrays.stream(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
        .map(folder -> Path.of(folder, program))
        .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
        .findFirst();
  }

  /** The launcher of the JVM that runs this code. */
  public static String java() {
    return Path.of(System.getProperty("java.home"), "bin", "java").toString();
  }

  /** Waits for the condition. If it never holds, stops the process and fails with its output. */
  public void await(String what, Condition condition) throws IOException, InterruptedException {
    long deadlineNanos = System.nanoTime() + PATIENCE.toNanos();
    while (!holds(condition)) {
      if (!process.isAlive() || System.nanoTime() - deadlineNanos > 0) {
        IOException failure = failure("did not " + what);
        close();
        throw failure;
      }
      Thread.sleep(50);
    }
  }

  private static boolean holds(Condition condition) throws InterruptedException {
    try {
      return condition.holds();
    } catch (IOException notYet) {
      return false;
    }
  }

  public ProcessHandle handle() {
    return process.toHandle();
  }

  public String output() throws IOException {
    return new String(Files.readAllBytes(logFile), UTF_8);
  }

  private IOException failure(String what) throws IOException {
    return new IOException(name + " " + what + ". It printed:\n" + output());
  }

  @Override
  public void close() {
    stop();
    Runtime.getRuntime().removeShutdownHook(exitHook);
  }

  private synchronized void stop() {
    process.destroy();
    process.onExit().completeOnTimeout(process, 5, TimeUnit.SECONDS).join();
    process.destroyForcibly().onExit().join();
    if (Files.exists(folder)) {
      delete(folder);
    }
  }

  private static void delete(Path folder) {
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
