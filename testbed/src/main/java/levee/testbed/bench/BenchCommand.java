package levee.testbed.bench;

import com.sun.management.UnixOperatingSystemMXBean;
import java.io.IOException;
import java.io.PrintWriter;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import levee.protocol.wire.Encoding;
import levee.proxy.config.Values;
import levee.testbed.client.RiakConnection;
import levee.testbed.process.Addresses;
import levee.testbed.process.HaproxyProcess;
import levee.testbed.process.LeveeProcess;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code levee testbed bench}. It fails at the first wrong reply. */
@Command(
    name = "bench",
    sortOptions = false,
    description = "Compare a direct connection, HAProxy and Levee under the same load.")
public final class BenchCommand implements Callable<Integer> {
  private enum Work {
    SMALL,
    PUTS,
    MEDIUM,
    LARGE,
    MIXED,
    IDLE,
    START,
    MICRO,
    SOAK
  }

  private static final Set<Work> COMPARED = EnumSet.range(Work.SMALL, Work.MIXED);

  /** A row takes 100 bytes in TTB, and 62 in protobuf. */
  private static final int ROWS_OF_4_MB = 40_000;

  private static final int ROWS_OF_100_MB = 1_000_000;
  private static final int STARTS = 7;
  private static final int SPARE_DESCRIPTORS = 100;
  private static final Duration MAX_LENGTH = Duration.ofHours(1);

  @Option(
      names = "--work",
      split = ",",
      description =
          "small, puts, medium, large, mixed, idle, start, micro, soak."
              + " Default: all but medium, mixed and soak; with --node, mixed and large.")
  Set<Work> works = EnumSet.noneOf(Work.class);

  @Option(
      names = "--node",
      paramLabel = "HOST:PORT",
      converter = Addresses.Converter.class,
      description = "A real node with raised limits and 2 GB free. Default: answers from memory.")
  @Nullable InetSocketAddress realNode;

  @Option(
      names = "--secured",
      paramLabel = "FILE",
      description =
          "For a node with security on: Levee's settings file, with a security section."
              + " The load logs in as its user, who must also create tables and put.")
  @Nullable Path secured;

  @Option(names = "--connections", split = ",", description = "For small queries (1,16,256).")
  List<Integer> connections = List.of(1, 16, 256);

  @Option(names = "--rounds", description = "Rounds of each work and front (${DEFAULT-VALUE}).")
  int rounds = 15;

  @Option(names = "--round", description = "A round's length (${DEFAULT-VALUE}).")
  String round = "500ms";

  @Option(names = "--warm-up", description = "Levee's for each work (${DEFAULT-VALUE}).")
  String warmUp = "20s";

  @Option(names = "--trust-counts", description = "Run Levee with rows.trust_counts.")
  boolean trustCounts;

  @Option(names = "--idle", description = "Idle connections (${DEFAULT-VALUE}).")
  int idle = 10_000;

  @Option(names = "--soak", description = "The soak's length (${DEFAULT-VALUE}).")
  String soak = "30m";

  private final PrintWriter out = new PrintWriter(System.out, true, Charset.defaultCharset());

  @Override
  public Integer call() throws IOException, InterruptedException {
    var plan = new Comparison.Plan(length(warmUp), length(round), within(rounds, 100, "--rounds"));
    connections.forEach(count -> within(count, 256, "--connections"));
    within(idle, 19_000, "--idle");
    Duration soakLength = length(soak);
    if (works.isEmpty()) {
      works =
          realNode == null
              ? EnumSet.complementOf(EnumSet.of(Work.MEDIUM, Work.MIXED, Work.SOAK))
              : EnumSet.of(Work.MIXED, Work.LARGE);
    }
    if (secured != null && (realNode == null || !COMPARED.containsAll(works))) {
      throw new IllegalArgumentException(
          "--secured needs --node, and takes only small, puts, medium, large and mixed");
    }
    Login login = secured == null ? null : new Login(secured);
    out.printf(
        "%s; %d cores, Java %s%n%n",
        realNode == null
            ? "A backend that answers from memory"
            : login == null ? "A real node" : "A secured node",
        Runtime.getRuntime().availableProcessors(),
        Runtime.version());
    try (var rig =
        new Rig(realNode, login, hasHugeReply() ? ROWS_OF_100_MB : 2 * ROWS_OF_4_MB, trustCounts)) {
      List<Trial> trials = trials(rig.scripts());
      if (!trials.isEmpty()) {
        compare(rig, plan, trials, rig.start());
      }
      if (works.contains(Work.LARGE)) {
        compare(rig, plan, largeTrials(rig.scripts()), rig.startForLarge());
      }
      if (hasHugeReply()) {
        List<Call> script = rig.scripts().large(Encoding.PROTOBUF, ROWS_OF_4_MB * 3 / 2);
        compare(
            rig,
            plan,
            List.of(large("protobuf, relayed", script)),
            rig.startForLarge("--transcode", "off"));
      }
      if (works.contains(Work.IDLE)) {
        idle(rig);
      }
      if (works.contains(Work.START)) {
        start(rig);
      }
      if (works.contains(Work.MICRO)) {
        new Microbenchmarks(plan).run(out);
      }
      if (works.contains(Work.SOAK)) {
        soak(rig, soakLength);
      }
    }
    return 0;
  }

  private boolean hasHugeReply() {
    return realNode == null && works.contains(Work.LARGE);
  }

  private static int within(int value, int most, String option) {
    if (value < 1 || value > most) {
      throw new IllegalArgumentException(option + " must be from 1 to " + most);
    }
    return value;
  }

  private static Duration length(String text) {
    Duration length = Values.duration(text);
    if (length.compareTo(MAX_LENGTH) > 0) {
      throw new IllegalArgumentException("no part of a benchmark may last over an hour: " + text);
    }
    return length;
  }

  private void compare(Rig rig, Comparison.Plan plan, List<Trial> trials, LeveeProcess levee)
      throws IOException, InterruptedException {
    try (levee;
        var load = rig.newLoad();
        var haproxy = new HaproxyProcess(rig.address())) {
      List<Front> fronts =
          List.of(
              new Front("direct", rig.address(), null),
              new Front("HAProxy", haproxy.address(), haproxy.handle()),
              new Front("Levee", levee.address(), levee.handle()));
      Front yardstick = fronts.get(realNode == null ? 1 : 0);
      var comparison = new Comparison(load, plan, fronts, yardstick);
      out.printf(Comparison.HEADING, yardstick.name());
      for (Trial trial : trials) {
        comparison.warmUp(trial.script(), trial.connections());
      }
      for (Trial trial : trials) {
        out.print(comparison.run(trial.name(), trial.script(), trial.connections()));
        out.flush();
      }
      var usage = new Usage(levee);
      out.printf(
          Locale.ROOT,
          "%nAfter all that Levee has %.0f MB resident, %.0f MB of it direct memory.%n%n",
          usage.residentMb(),
          usage.directMb());
    }
  }

  private record Trial(String name, List<Call> script, int connections) {}

  private List<Trial> trials(Scripts scripts) throws IOException {
    List<Trial> trials = new ArrayList<>();
    for (Encoding encoding : Encoding.values()) {
      String in = encoding == Encoding.TTB ? "TTB" : "protobuf";
      if (works.contains(Work.SMALL)) {
        List<Call> script = scripts.small(encoding, 20_000);
        connections.forEach(
            n -> trials.add(new Trial("small SELECTs, " + in + ", " + n, script, n)));
      }
      if (works.contains(Work.PUTS)) {
        trials.add(new Trial("puts, " + in + ", 16", scripts.puts(encoding, 1000), 16));
      }
    }
    if (works.contains(Work.MIXED)) {
      trials.add(new Trial("mixed, 16", scripts.mixed(), 16));
    }
    if (works.contains(Work.MEDIUM)) {
      trials.add(new Trial("medium, 16", scripts.medium(), 16));
    }
    return trials;
  }

  private List<Trial> largeTrials(Scripts scripts) throws IOException {
    List<Trial> trials = new ArrayList<>();
    trials.add(large("TTB", scripts.large(Encoding.TTB, ROWS_OF_4_MB)));
    if (hasHugeReply()) {
      trials.add(large("TTB", scripts.large(Encoding.TTB, ROWS_OF_100_MB)));
    }
    trials.add(
        large("protobuf, transcoded", scripts.large(Encoding.PROTOBUF, ROWS_OF_4_MB * 3 / 2)));
    return trials;
  }

  private static Trial large(String in, List<Call> script) {
    long megabytes = Math.round(script.get(0).reply().readableBytes() / 1e6);
    return new Trial(megabytes + " MB reply, " + in + ", 1", script, 1);
  }

  /** Each makes one query, and so has a connection to the node too, while descriptors last. */
  private void idle(Rig rig) throws IOException, InterruptedException {
    Call call = rig.scripts().small(Encoding.TTB, 1).get(0);
    var system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    long queries = Math.min(idle, system.getMaxFileDescriptorCount() - idle - SPARE_DESCRIPTORS);
    List<RiakConnection> open = new ArrayList<>();
    try (var levee = rig.start()) {
      while (open.size() < idle) {
        open.add(new RiakConnection(levee.address()));
        // The last connections query, so that Levee has accepted all before it is measured.
        if (open.size() > idle - queries) {
          open.get(open.size() - 1).exchange(call.request().duplicate()).requireSuccess();
        }
      }
      var usage = new Usage(levee);
      out.printf(
          Locale.ROOT,
          "%,d idle connections, %,d of which have made a query: %.0f MB resident, %,d descriptors.%n%n",
          idle,
          Math.max(0, queries),
          usage.residentMb(),
          usage.descriptors());
    } finally {
      for (RiakConnection connection : open) {
        connection.close();
      }
    }
  }

  private void start(Rig rig) throws IOException, InterruptedException {
    double[] seconds = new double[STARTS];
    for (int i = 0; i < STARTS; i++) {
      long startNanos = System.nanoTime();
      LeveeProcess levee = rig.start();
      seconds[i] = (double) (System.nanoTime() - startNanos) / 1e9;
      levee.close();
    }
    Arrays.sort(seconds);
    out.printf(
        Locale.ROOT,
        "Start to /ready: %.2f s, from %.2f to %.2f.%n%n",
        seconds[STARTS / 2],
        seconds[0],
        seconds[STARTS - 1]);
  }

  private void soak(Rig rig, Duration length) throws IOException, InterruptedException {
    List<Call> script = rig.scripts().mixed();
    try (var levee = rig.start()) {

      new Soak(levee, script).run(length, out);
    }
  }
}
