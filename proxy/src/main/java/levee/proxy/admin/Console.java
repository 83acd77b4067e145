package levee.proxy.admin;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import levee.model.cost.CostLearners;
import levee.model.ledger.Admission;
import levee.model.ledger.Headroom;
import levee.model.ledger.LedgerSnapshot;
import levee.proxy.cluster.Connector;
import levee.proxy.query.RecentVerdicts;
import levee.proxy.size.RowIndexView;
import org.jspecify.annotations.Nullable;

/** Serves the page, and what it shows. The routes under {@code /console/} are the page's own. */
public final class Console {
  public static final Duration SAMPLE_PERIOD = Duration.ofSeconds(1);

  private static final int MAX_SERIES_LISTED = 200;
  private static final List<String> SCRIPTS =
      List.of(
          "page.js",
          "api.js",
          "poll.js",
          "dom.js",
          "format.js",
          "chart.js",
          "actions.js",
          "nodes.js",
          "queries.js",
          "verdicts.js",
          "digests.js",
          "model.js",
          "explain.js");

  /** What the console looks at. */
  public record Sources(
      Connector connector,
      Admission admission,
      RecentVerdicts recent,
      RowIndexView rows,
      CostLearners learners,
      BooleanSupplier observing) {}

  record Status(
      boolean observing, int waiting, List<Node> nodes, List<RecentVerdicts.Entry> verdicts) {}

  record Node(
      String address,
      String state,
      @Nullable Long headroomBytes,
      @Nullable String headroomUnknown,
      @Nullable Long availableBytes,
      long chargedBytes,
      int running,
      List<LedgerHistory.Point> history) {}

  private final Sources sources;
  private final LedgerHistory history;

  public Console(Sources sources, LongSupplier clock, InstantSource wall) {
    this.sources = sources;
    this.history = new LedgerHistory(sources.admission(), clock, wall);
  }

  /** Notes the ledger's present state. Call it every {@link #SAMPLE_PERIOD}. */
  public void sample() {
    history.sample();
  }

  public void addTo(AdminServer admin) {
    for (String script : SCRIPTS) {
      admin.openRoute("/console/" + script, request -> file(script, "text/javascript"));
    }
    admin
        .openRoute("/", request -> file("index.html", "text/html"))
        .openRoute("/console/style.css", request -> file("style.css", "text/css"))
        .route("GET", "/console/status", request -> AdminResponse.json(status()))
        .route(
            "GET",
            "/console/cost",
            request ->
                AdminResponse.json(
                    CostCurves.of(sources.learners(), sources.connector().topology())))
        .route("GET", "/console/series", this::series)
        .route("GET", "/console/density", this::density);
  }

  private Status status() {
    List<Integer> listed = sources.connector().topology().listed();
    LedgerSnapshot ledger = sources.admission().snapshot();
    RecentVerdicts recent = sources.recent();
    return new Status(
        sources.observing().getAsBoolean(),
        ledger.waitingSmall() + ledger.waitingLarge(),
        listed.stream().map(i -> node(i, ledger.nodes().get(i))).toList(),
        recent.recent());
  }

  private Node node(int index, LedgerSnapshot.Node ledger) {
    LedgerHistory.Point now = history.point(ledger);
    return new Node(
        sources.connector().address(index).toString(),
        sources.connector().topology().state(index).label(),
        now.headroomBytes(),
        ledger.headroom() instanceof Headroom.Unknown unknown ? unknown.reason() : null,
        ledger.availableBytes().isPresent() ? ledger.availableBytes().getAsLong() : null,
        now.chargedBytes(),
        ledger.runningSmall() + ledger.runningLarge(),
        history.of(index));
  }

  private AdminResponse series(AdminRequest request) {
    return AdminResponse.json(
        sources.rows().find(request.parameter("find").orElse(""), MAX_SERIES_LISTED));
  }

  private AdminResponse density(AdminRequest request) {
    String table =
        request.parameter("table").orElseThrow(() -> new AdminException(400, "name a table"));
    byte[] key = request.parameter("key", HexFormat.of()::parseHex).orElse(new byte[0]);
    return AdminResponse.json(sources.rows().rates(table, key));
  }

  private static AdminResponse file(String name, String type) throws IOException {
    try (InputStream in = Objects.requireNonNull(Console.class.getResourceAsStream(name), name)) {
      return AdminResponse.of(
          200, type + "; charset=utf-8", new String(in.readAllBytes(), StandardCharsets.UTF_8));
    }
  }
}
