package levee.testbed.e2e;

import static levee.protocol.wire.Encoding.TTB;
import static levee.testbed.e2e.Browser.ENTER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import levee.testbed.client.Reply;
import levee.testbed.client.RiakConnection;
import levee.testbed.packets.Packets;
import levee.testbed.packets.Tap;
import levee.testbed.process.Addresses;
import levee.testbed.process.LeveeProcess;
import levee.testbed.process.NodeExporter;
import levee.testbed.process.Programs;
import levee.testbed.process.PrometheusProcess;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/**
 * The console in a real browser. The tests share one Levee and one page, and so run in order. Its
 * three nodes are taps on the deployment's, and Prometheus knows nothing of the third.
 */
@ExtendWith(Deployment.Simulated.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ConsoleIT {
  private static final String MARKUP = "<img src=x onerror=alert(1)><b>bold</b>";
  private static final String REFUSED_CLIENT = "10.0.1.1";
  private static final String SLICED_CLIENT = "10.0.2.2";
  private static final long FREE_BYTES = 240_000_000;

  private final Deque<AutoCloseable> started = new ArrayDeque<>();
  private final AtomicLong secondFreeBytes = new AtomicLong(20_000_000);
  private Deployment deployment;
  private List<Tap> taps;
  private Path settings;
  private LeveeProcess levee;
  private Browser browser;
  private String refusal;

  @BeforeAll
  void start(Deployment shared, @TempDir Path folder) throws Exception {
    Programs.require("prometheus");
    deployment = shared;
    browser = keep(new Browser());
    taps =
        List.of(keep(new Tap(shared.node)), keep(new Tap(shared.node)), keep(new Tap(shared.node)));
    var first = exporter(new AtomicLong(FREE_BYTES));
    var second = exporter(secondFreeBytes);
    var prometheus =
        keep(
            PrometheusProcess.scrape(
                Duration.ofMillis(500),
                Map.of("first", first.address(), "second", second.address())));
    settings =
        Files.writeString(
            folder.resolve("levee.yaml"),
            """
            admin.token: sesame
            proxy_protocol_from: [127.0.0.1]
            prometheus: {url: '%s', instances: {'%s': first, '%s': second}}
            rules: [{client: [%s], oversized: slice}]
            """
                .formatted(prometheus.url(), node(0), node(1), SLICED_CLIENT));
    List<String> flags =
        List.of("--node", node(1), "--node", node(2), "--config", settings.toString());
    levee = keep(LeveeProcess.launch(taps.get(0).address(), flags, Map.of()));
    browser.resize(1280, 900);
    levee.awaitReady();
    browser.open(levee.admin().url());
    browser.script("performance.setResourceTimingBufferSize(100000)");
  }

  @AfterAll
  void stop() throws Exception {
    while (!started.isEmpty()) {
      started.pop().close();
    }
  }

  @Test
  @Order(1)
  void aTokenThatCannotBeSentOrIsWrongLeavesTheForm() throws Exception {
    signIn("“sesame”");
    browser.awaitText("#login", "curly quotes");
    signIn("barley");
    browser.awaitText("#login", "That is not the admin token.");
    signIn("sesame");
    browser.awaitText(
        "body",
        "enforcing",
        "No query is running or waiting.",
        "No queries yet.",
        "No series has been counted yet.",
        "SELECT *, protobuf");
  }

  @Test
  @Order(2)
  void onlyANodeWithMemoryIsHealthyAndAllChartsShareAScale() throws Exception {
    browser.awaitText(card(0), "healthy", "240 MB headroom");
    browser.awaitText(card(1), "almost out of memory", "20 MB headroom");
    browser.awaitText(card(2), "headroom unknown", "no series");
    browser.awaitText("#summary", "1 of 3 nodes healthy", "1 almost out of memory");
    browser.awaitTrue("document.querySelectorAll('#nodes svg[aria-label^=Headroom]').length === 3");
    var axes =
        browser.script(
            "return [...document.querySelectorAll('svg[aria-label^=Headroom]')].map(chart => chart.textContent)");
    assertThat(axes).containsOnly(axes.get(0));
    assertThat(browser.count("#nodes .green")).isEqualTo(1);
    screenshots("nodes");

    secondFreeBytes.set(FREE_BYTES);
    taps.get(2).kill();
    browser.awaitText("#summary", "2 of 3 nodes healthy", "1 down");
  }

  @Test
  @Order(3)
  void aNodeIsDrainedAndUndrainedByKeyboardButNotTheLast() throws Exception {
    confirm(card(1) + " button");
    browser.awaitText(card(1), "drained", "idle", "Undrain");
    confirm(card(0) + " button");
    browser.awaitText("#outcome", "no other node is healthy");
    confirm(card(1) + " button");
    browser.awaitText("#summary", "2 of 3 nodes healthy");
    assertThat(browser.script("return document.activeElement.ariaLabel").asText())
        .isEqualTo("Drain " + node(1));
  }

  @Test
  @Order(4)
  void aRefusedClientLeadsBusierOnes() throws Exception {
    for (int client = 1; client <= 21; client++) {
      for (int days = 1; days <= 2; days++) {
        ask("10.0.0." + client, deployment.select("*", days)).requireSuccess();
      }
    }
    // On a busy machine, the first try may be refused before its size is found.
    refusal =
        await()
            .atMost(Deployment.PATIENCE)
            .until(
                () -> ask(REFUSED_CLIENT, deployment.sevenYears()).error().message(),
                text -> text.contains("would fit"));
    String first = "#digests tr[data-key]";
    browser.awaitText(first, "SELECT * FROM " + deployment.table + " WHERE station = ?");
    browser.type("#by", "client");
    browser.awaitText(first, REFUSED_CLIENT);
    browser.type("#digests [data-key=rows] button", ENTER);
    browser.awaitText(first, "10.0.0.");
    browser.click("#by option:nth-child(2)");
    browser.awaitText("#digests", "table", deployment.table);
    assertThat(browser.count(first)).isEqualTo(1);
    browser.click("#by option:nth-child(1)");
  }

  @Test
  @Order(5)
  void aRefusalShowsItsFiguresAndIsFoundByItsId() throws Exception {
    String row = "#verdicts tr:has(.refuse) ";
    browser.awaitText(row + "[data-title=table]", deployment.table);
    assertThat(browser.text(row + "[data-title='rows predicted']")).matches("\\d+,\\d+");
    assertThat(browser.text(row + "[data-title=price]")).endsWith("B");

    browser.fill("#refusal-id", "00000000" + ENTER);
    browser.awaitTrue("document.querySelector('#refusal .red')");
    browser.fill("#refusal-id", refusal + ENTER);
    browser.awaitText("#refusal", REFUSED_CLIENT, deployment.sevenYears(), "too large", "price");
    browser.type("#refusal button", ENTER);
  }

  @Test
  @Order(6)
  void theVerdictsStandStillWhileTheyAreReadAndTextStaysText() throws Exception {
    browser.script("getSelection().selectAllChildren(document.querySelector('#verdicts code'))");
    String list = browser.text("#verdicts");
    ask("10.0.3.3", deployment.select("*", 30).replace(deployment.busiest.name(), MARKUP))
        .requireSuccess();
    awaitTwoMorePolls();
    assertThat(browser.text("#verdicts")).isEqualTo(list);
    assertThat(browser.script("return String(getSelection())").asText()).startsWith("SELECT");

    browser.type("#paused button", ENTER);
    browser.awaitText("#verdicts", MARKUP);
    browser.fill("#find", "bold" + ENTER);
    browser.awaitText("#series", MARKUP);
    assertThat(browser.count("img, b")).isZero();
    browser.script("getSelection().removeAllRanges()");
  }

  @Test
  @Order(7)
  void explainNamesTheClientAndShowsTheLatestAnswerOnly() throws Exception {
    explain(deployment.sevenYears());
    browser.awaitText("#explanation", "refuse", deployment.busiest.name(), "would fit");
    browser.fill("#client", SLICED_CLIENT + ENTER);
    browser.awaitText("#explanation .badge", "slice");

    String asked =
        "performance.getEntriesByType('resource').filter(each => each.name.includes('explain?'))";
    browser.script("performance.clearResourceTimings()");
    CountDownLatch slow = hold(visit -> visit.mentions("slow-one"));
    explain(deployment.select("*", 9).replace(deployment.busiest.name(), "slow-one"));
    explain("hello world");
    browser.awaitText("#explanation", "hello world", "refuse");
    slow.countDown();
    browser.awaitTrue(asked + ".length >= 2");
    awaitTwoMorePolls();
    assertThat(browser.text("#explanation")).contains("hello world");
  }

  @Test
  @Order(8)
  void aSlicedQueryShowsItsProgressAndIsCancelledButAWholeOneIsNot() throws Exception {
    CountDownLatch whole = hold(visit -> visit.mentions("SELECT time FROM"));
    FutureTask<Reply> small = askLater("10.0.0.1", deployment.select("time", 1));
    browser.awaitText("#queries", "running", "cannot be stopped");
    AtomicInteger slices = new AtomicInteger();
    CountDownLatch later =
        hold(visit -> visit.mentions("SELECT * FROM") && slices.incrementAndGet() > 4);
    FutureTask<Reply> large = askLater(SLICED_CLIENT, deployment.sevenYears());
    browser.awaitTrue("document.querySelector('#queries progress')?.value > 0");
    browser.fill("#find", deployment.busiest.name() + ENTER);
    browser.awaitText("#density", "rows counted");
    screenshots("busy");

    confirm("#queries button");
    assertThat(large.get().error().message()).contains("cancelled");
    browser.awaitText("#outcome", "is cancelled");
    later.countDown();
    whole.countDown();
    small.get().requireSuccess();
    browser.awaitText("#queries", "No query is running or waiting.");
    browser.type("#dismiss", ENTER);
  }

  @Test
  @Order(9)
  void observeModeShowsWhatWouldBeRefused() throws Exception {
    Files.writeString(settings, Files.readString(settings) + "mode: observe\n");
    signal("HUP");
    browser.awaitText("#summary", "observing");
    ask(REFUSED_CLIENT, "SELECT FROM");
    browser.type("#only-refusals", " ");
    browser.awaitText("#verdicts", "would refuse", "SELECT FROM");
    assertThat(browser.count("#verdicts .admit")).isZero();
    browser.awaitText("#digests", "1 if enforcing");
  }

  @Test
  @Order(10)
  void aFrozenLeveeLooksOutOfDateUntilItAnswersAgain() throws Exception {
    signal("STOP");
    try {
      browser.awaitText("#page-stale", "Out of date since");
      assertThat(browser.text("header")).doesNotContain("healthy");
      assertThat(browser.script("return getComputedStyle(main).filter").asText())
          .contains("grayscale");
      browser.screenshot("console-stale");
      browser.script("scrollTo(0, document.body.scrollHeight)");
      browser.awaitTrue(
          "scrollY > 0 && document.getElementById('page-stale').getBoundingClientRect().top >= 0");
    } finally {
      signal("CONT");
    }
    browser.awaitText("header", "nodes healthy");
  }

  @Test
  @Order(11)
  void signingOutLeavesNeitherTokenNorData() throws Exception {
    browser.type("#sign-out", ENTER);
    browser.awaitText("body", "Admin token");
    assertThat(browser.script("return sessionStorage.length").asInt()).isZero();
    assertThat(browser.count("#main table, #nodes section")).isZero();
    assertThat(
            browser.script(
                "return performance.getEntriesByType('resource').map(each => each.name)"))
        .isNotEmpty()
        .allMatch(url -> url.asText().startsWith(levee.admin().url().toString()));
  }

  private <T extends AutoCloseable> T keep(T part) {
    started.push(part);
    return part;
  }

  private NodeExporter exporter(AtomicLong free) throws IOException {
    long total = 8_000_000_000L;
    return keep(
        new NodeExporter(
            Addresses.loopback(0),
            () -> new NodeExporter.Usage(total, total - free.get(), 0, 0, 0)));
  }

  private String node(int number) {
    return Addresses.format(taps.get(number).address());
  }

  private String card(int number) {
    return "#nodes [data-key='" + node(number) + "']";
  }

  private Reply ask(String client, String sql) throws IOException {
    try (var connection = new RiakConnection(levee.address())) {
      connection.send(Packets.proxyHeader(client, "10.9.9.9", 8087));
      return connection.query(TTB, sql);
    }
  }

  private FutureTask<Reply> askLater(String client, String sql) {
    var reply = new FutureTask<>(() -> ask(client, sql));
    new Thread(reply).start();
    return reply;
  }

  /** Keeps the requests that match from the node, until the latch opens. */
  private CountDownLatch hold(Predicate<Tap.Visit> which) {
    CountDownLatch latch = new CountDownLatch(1);
    for (Tap tap : taps) {
      tap.on(
          which,
          visit -> {
            latch.await();
            visit.pass();
          });
    }
    return latch;
  }

  private void signal(String name) throws Exception {
    Programs.output(new ProcessBuilder("sh", "-c", "kill -" + name + " " + levee.handle().pid()));
  }

  private void signIn(String token) throws Exception {
    browser.awaitText("body", "Admin token");
    browser.fill("#token", token + ENTER);
  }

  private void explain(String sql) throws Exception {
    browser.fill("#sql", sql);
    browser.type("#explain button", ENTER);
  }

  private void confirm(String button) throws Exception {
    browser.type(button, ENTER);
    browser.type("#confirm", ENTER);
  }

  /** The first may have been asked before this call, but not the second. */
  private void awaitTwoMorePolls() throws Exception {
    browser.script("performance.clearResourceTimings()");
    browser.awaitTrue("performance.getEntriesByName(location + 'ready').length >= 2");
  }

  /** At a phone's width and a desktop's, at neither of which anything may spill sideways. */
  private void screenshots(String name) throws Exception {
    for (int width : new int[] {390, 1280}) {
      browser.resize(width, 900);
      browser.awaitTrue("cost.firstChild.width.baseVal.value === cost.clientWidth");
      browser.awaitTrue(
          "[...document.querySelectorAll('html, section, .scroll')].every(box => box.scrollWidth <= box.clientWidth)");
      browser.screenshot("console-" + name + "-" + width);
    }
  }
}
