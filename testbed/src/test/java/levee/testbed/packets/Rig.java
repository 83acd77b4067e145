package levee.testbed.packets;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.Value;
import levee.protocol.wire.Encoding;
import levee.proxy.app.Levee;
import levee.proxy.app.ServerSettings;
import levee.proxy.config.Config;
import levee.testbed.client.HttpSocket;
import levee.testbed.client.RiakConnection;
import levee.testbed.process.Addresses;
import levee.testbed.process.Http;
import levee.testbed.standin.StandIn;
import levee.testbed.standin.StandInSettings;
import org.awaitility.Awaitility;

/** A Levee in this JVM, before taps on one stand-in for each version. All get the same rows. */
final class Rig implements AutoCloseable {
  /** The table {@code flow} has a row for station "a" every minute from here on. */
  static final long START_MS = 1_489_449_600_000L;

  static final long MINUTE_MS = 60_000;
  static final long DAY_MS = 1440 * MINUTE_MS;

  private static final int PUT_ROWS = 200;

  private final Map<RiakVersion, StandIn> standIns = new EnumMap<>(RiakVersion.class);

  /** That of the first node. */
  private final StandIn standIn;

  private final List<Tap> taps = new ArrayList<>();
  private final AtomicLong skippedNanos = new AtomicLong();
  private final AtomicReference<BooleanSupplier> bug = new AtomicReference<>();
  private Path file;
  private Levee levee;

  Rig(int nodes) throws IOException {
    this(nodes, RiakVersion.TS_1_5);
  }

  Rig(int nodes, RiakVersion version) throws IOException {
    this(Collections.nCopies(nodes, version));
  }

  Rig(List<RiakVersion> nodes) throws IOException {
    standIn = standIn(nodes.get(0));
    for (RiakVersion version : nodes) {
      taps.add(new Tap(standIn(version).address()));
    }
  }

  /** Starts one if there is none yet, which has no rows that were loaded before. */
  StandIn standIn(RiakVersion version) throws IOException {
    if (!standIns.containsKey(version)) {
      var settings = new StandInSettings(StandInSettings.Limits.RAISED, 0, 1);
      standIns.put(version, new StandIn(settings.withVersion(version)));
    }
    return standIns.get(version);
  }

  /** Creates {@code flow} with this many rows. */
  Rig withRows(int count) throws IOException {
    create(
        "CREATE TABLE flow (station VARCHAR NOT NULL, time TIMESTAMP NOT NULL, level DOUBLE,"
            + " PRIMARY KEY ((station, QUANTUM(time, 30, 'd')), station, time))");
    load("flow", LongStream.range(0, count).mapToObj(i -> row("a", i)).toList());
    return this;
  }

  /** Writes around Levee. */
  void load(String table, List<List<Value>> rows) throws IOException {
    for (StandIn each : standIns.values()) {
      try (var direct = new RiakConnection(each.address())) {
        for (int from = 0; from < rows.size(); from += PUT_ROWS) {
          direct
              .put(table, rows.subList(from, Math.min(rows.size(), from + PUT_ROWS)))
              .requireSuccess();
        }
      }
    }
  }

  /** Has the node die if it takes more than this from now on. */
  Rig cap(long freeMb) throws IOException {
    standIn.settle();
    standIn.setHeadroom(freeMb * 1_000_000);
    return this;
  }

  /** Starts Levee with this budget, before a node that dies if it takes more. */
  Rig startCapped(long freeMb, String... settings) throws IOException {
    return cap(freeMb)
        .start(
            Stream.concat(Stream.of("budget", freeMb + "MB"), Stream.of(settings))
                .toArray(String[]::new));
  }

  /** Starts another Levee in this one's place. */
  Rig restartCapped(long freeMb, String... settings) throws IOException {
    levee.close();
    return startCapped(freeMb, settings);
  }

  int crashes() {
    return standIn.crashes();
  }

  /** Has Levee read this configuration file too. */
  Rig withFile(Path file) {
    this.file = file;
    return this;
  }

  static List<Value> row(String station, long minute) {
    return List.of(
        Value.text(station),
        new Value.Int(START_MS + minute * MINUTE_MS),
        new Value.Real((double) minute / 4));
  }

  /** Rows of {@code flow} at even steps. Their times, like those below, count from its start. */
  static List<List<Value>> rows(String station, long fromMs, long stepMs, int count) {
    return LongStream.range(0, count)
        .mapToObj(
            i ->
                List.of(
                    Value.text(station),
                    new Value.Int(START_MS + fromMs + i * stepMs),
                    new Value.Real((double) (i * 7919 % 100_003))))
        .toList();
  }

  static String select(String station, long fromMs, long endMs) {
    return "SELECT * FROM flow WHERE station = '%s' AND time >= %d AND time < %d"
        .formatted(station, START_MS + fromMs, START_MS + endMs);
  }

  /** Selects the first rows of {@code flow}. */
  static String select(long rows) {
    return select("a", 0, rows * MINUTE_MS);
  }

  void create(String ddl) throws IOException {
    for (StandIn each : standIns.values()) {
      try (var direct = new RiakConnection(each.address())) {
        direct.query(Encoding.TTB, ddl).requireSuccess();
      }
    }
  }

  /**
   * These settings, and those with which a node gets a client's own frame on any machine. Without
   * them, a slow probe has even a small protobuf query asked in TTB.
   */
  static String[] relaying(String... settings) {
    return Stream.concat(Stream.of("budget", "1TB", "transcode", "off"), Stream.of(settings))
        .toArray(String[]::new);
  }

  /** Starts Levee with these keys and values over the rig's own, and waits for every node. */
  Rig start(String... settings) throws IOException {
    launch(settings);
    for (Tap tap : taps) {
      awaitState(tap, "healthy");
    }
    return this;
  }

  Rig launch(String... settings) throws IOException {
    levee =
        Levee.start(
            settings(settings),
            () -> System.nanoTime() + skipped(),
            () -> Instant.now().plusNanos(skipped()));
    return this;
  }

  private long skipped() {
    BooleanSupplier due = bug.get();
    if (due != null && due.getAsBoolean() && bug.compareAndSet(due, null)) {
      throw new IllegalStateException("a planted bug");
    }
    return skippedNanos.get();
  }

  /** Moves Levee's clocks on. */
  void skip(Duration time) {
    skippedNanos.addAndGet(time.toNanos());
  }

  /**
   * Has one reading of Levee's clocks throw: the next that is made inside a method of this name.
   */
  void plantBugIn(String method) {
    bug.set(
        () ->
            StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getMethodName().equals(method))));
  }

  void awaitBug() {
    await(() -> bug.get() == null);
  }

  ServerSettings settings(String... settings) {
    Map<String, String> values = new HashMap<>();
    values.put(
        "nodes",
        taps.stream().map(t -> Addresses.format(t.address())).collect(Collectors.joining(",")));
    values.put("listen", "127.0.0.1:0");
    values.put("admin.address", "127.0.0.1:0");
    values.put("budget", "300MB");
    values.put("stop_wait", "0s");

    for (int i = 0; i < settings.length; i += 2) {
      values.put(settings[i], settings[i + 1]);
    }
    values.values().removeIf(Objects::isNull);
    List<Config.Flag> flags = new ArrayList<>();
    values.forEach((key, value) -> flags.add(new Config.Flag(key, key, List.of(value))));
    return ServerSettings.from(Config.load(file, Map.of(), flags));
  }

  Levee levee() {
    return levee;
  }

  Tap tap(int node) {
    return taps.get(node);
  }

  /** Follows one rule on every node. */
  void on(Predicate<Tap.Visit> when, Tap.Action action) {
    taps.forEach(tap -> tap.on(when, action));
  }

  List<Tap.Visit> visits(Predicate<Tap.Visit> which) {
    return taps.stream().flatMap(tap -> tap.visits(which).stream()).toList();
  }

  Wire connect() throws IOException {
    return Wire.to(levee.address().resolve());
  }

  /** As {@link #start}, with the HTTP door open before the stand-in's HTTP port. */
  Rig startHttp(String... settings) throws IOException {
    String port = String.valueOf(standIn.httpAddress().getPort());
    return start(
        Stream.concat(
                Stream.of("http_listen", "127.0.0.1:0", "node_http_port", port),
                Stream.of(settings))
            .toArray(String[]::new));
  }

  InetSocketAddress httpAddress() {
    return levee.httpAddress().orElseThrow().resolve();
  }

  HttpSocket connectHttp() throws IOException {
    return new HttpSocket(httpAddress());
  }

  HttpSocket connectHttpDirectly() throws IOException {
    return new HttpSocket(standIn.httpAddress());
  }

  InetSocketAddress standInAddress() {
    return standIn.address();
  }

  Wire connectDirectly() throws IOException {
    return Wire.to(standIn.address());
  }

  Http admin() {
    return new Http(levee.adminAddress().resolve());
  }

  JsonNode explain(String parameters, String sql) throws Exception {
    var answer = admin().post("/api/v1/explain" + parameters, sql);
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    return new ObjectMapper().readTree(answer.body());
  }

  /** The sum of the metric's series whose line holds every one of the parts. */
  double metric(String name, String... parts) throws Exception {
    List<String> lines =
        admin()
            .get("/metrics")
            .body()
            .lines()
            .filter(line -> line.startsWith(name + " ") || line.startsWith(name + "{"))
            .toList();
    assertThat(lines).as("series of " + name).isNotEmpty();
    return lines.stream()
        .filter(line -> List.of(parts).stream().allMatch(line::contains))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
        .sum();
  }

  void awaitState(Tap tap, String state) {
    await(() -> metric("levee_node_state", Addresses.format(tap.address()) + '"', state) == 1);
  }

  static void await(Callable<Boolean> condition) {
    Awaitility.await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofSeconds(20))
        .until(condition);
  }

  @Override
  public void close() {
    if (levee != null) {
      levee.close();
    }
    try {
      for (Tap tap : taps) {
        tap.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    standIns.values().forEach(StandIn::close);
  }
}
