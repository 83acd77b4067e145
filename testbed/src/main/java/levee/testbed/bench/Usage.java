package levee.testbed.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import levee.testbed.process.Child;
import levee.testbed.process.LeveeProcess;

/** What a running Levee holds, as Linux and its own metrics tell it. */
final class Usage {
  private static final Pattern LIVE_HEAP = Pattern.compile("Total\\s+\\d+\\s+(\\d+)");
  private static final Pattern DIRECT = Pattern.compile("\\nlevee_direct_memory_bytes (\\S+)");
  private static final Pattern RESIDENT_KB = Pattern.compile("VmRSS:\\s+(\\d+)");

  private final LeveeProcess levee;
  private final Path proc;

  Usage(LeveeProcess levee) {
    this.levee = levee;
    this.proc = Path.of("/proc", Long.toString(levee.handle().pid()));
  }

  double residentMb() throws IOException {
    return find(RESIDENT_KB, Files.readString(proc.resolve("status"))) * 1024 / 1e6;
  }

  double directMb() throws IOException, InterruptedException {
    return find(DIRECT, levee.admin().get("/metrics").body()) / 1e6;
  }

  /** Forces a full collection. */
  double liveHeapMb() throws IOException, InterruptedException {
    String jcmd = Path.of(Child.java()).resolveSibling("jcmd").toString();
    var command =
        new ProcessBuilder(jcmd, Long.toString(levee.handle().pid()), "GC.class_histogram");
    return find(LIVE_HEAP, Child.run(command, Duration.ofMinutes(1)).output()) / 1e6;
  }

  long descriptors() throws IOException {
    try (Stream<Path> open = Files.list(proc.resolve("fd"))) {
      return open.count();
    }
  }

  private static double find(Pattern figure, String text) throws IOException {
    Matcher match = figure.matcher(text);
    if (!match.find()) {
      throw new IOException("cannot find " + figure + " in: " + text);
    }
    return Double.parseDouble(match.group(1));
  }
}
