package levee.proxy.app;

import java.util.List;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import levee.model.ledger.Admission;
import levee.model.ledger.LedgerSnapshot;
import levee.proxy.config.NodeNumbers;
import levee.proxy.metrics.Metrics;

/** Gauges that read the ledger and the queue at each scrape. */
public final class AdmissionMetrics {
  private final Metrics metrics;
  private final Admission admission;
  private final Supplier<NodeNumbers> numbers;

  private AdmissionMetrics(Metrics metrics, Admission admission, Supplier<NodeNumbers> numbers) {
    this.metrics = metrics;
    this.admission = admission;
    this.numbers = numbers;
  }

  /** Registers the gauges, with a series for each node that is listed. */
  public static void register(Metrics metrics, Admission admission, Supplier<NodeNumbers> numbers) {
    new AdmissionMetrics(metrics, admission, numbers).register();
  }

  private void register() {
    perNode(
        "levee_ledger_available_bytes",
        "Headroom less all charges. Absent while headroom is unknown.",
        LedgerSnapshot.Node::availableBytes);
    perNode(
        "levee_ledger_at_rest_bytes",
        "Headroom with no large query running. Absent while headroom is unknown.",
        LedgerSnapshot.Node::atRestBytes);
    perNode(
        "levee_ledger_reserved_bytes",
        "What running queries may take beyond what the latest sample holds.",
        node -> OptionalLong.of(node.reservedBytes()));
    perNode(
        "levee_ledger_lingering_bytes",
        "The charge for finished queries that the latest sample has not seen.",
        node -> OptionalLong.of(node.lingeringBytes()));
    metrics.gauges(
        "levee_queries_running",
        "Queries that hold a reservation.",
        List.of("node", "size"),
        out ->
            forEachNode(
                (address, node) -> {
                  out.add(node.runningSmall(), address, "small");
                  out.add(node.runningLarge(), address, "large");
                }));
    metrics.gauges(
        "levee_queries_waiting",
        "Queries in Levee's queue.",
        List.of("size"),
        out -> {
          LedgerSnapshot snapshot = admission.snapshot();
          out.add(snapshot.waitingSmall(), "small");
          out.add(snapshot.waitingLarge(), "large");
        });
  }

  private void perNode(String name, String help, Function<LedgerSnapshot.Node, OptionalLong> read) {
    metrics.gauges(
        name,
        help,
        List.of("node"),
        out ->
            forEachNode(
                (address, node) ->
                    read.apply(node).ifPresent(bytes -> out.add((double) bytes, address))));
  }

  private void forEachNode(BiConsumer<String, LedgerSnapshot.Node> action) {
    NodeNumbers nodes = numbers.get();
    List<LedgerSnapshot.Node> ledger = admission.snapshot().nodes();
    nodes.listed().forEach(node -> action.accept(nodes.address(node).toString(), ledger.get(node)));
  }
}
