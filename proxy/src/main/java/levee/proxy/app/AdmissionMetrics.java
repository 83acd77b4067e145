package levee.proxy.app;

import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import levee.model.ledger.Admission;
import levee.model.ledger.LedgerSnapshot;
import levee.proxy.metrics.Metrics;

/** Gauges that read the ledger and the queue at each scrape. */
public final class AdmissionMetrics {
  private final Metrics metrics;
  private final Admission admission;
  private final List<String> nodeNames;

  private AdmissionMetrics(Metrics metrics, Admission admission, List<String> nodeNames) {
    this.metrics = metrics;
    this.admission = admission;
    this.nodeNames = List.copyOf(nodeNames);
  }

  /** Registers the gauges, labelled with the nodes' names in the admission's order. */
  public static void register(Metrics metrics, Admission admission, List<String> nodeNames) {
    new AdmissionMetrics(metrics, admission, nodeNames).register();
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
        out -> {
          List<LedgerSnapshot.Node> nodes = admission.snapshot().nodes();
          for (int i = 0; i < nodes.size(); i++) {
            out.add(nodes.get(i).runningSmall(), nodeNames.get(i), "small");
            out.add(nodes.get(i).runningLarge(), nodeNames.get(i), "large");
          }
        });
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
        out -> {
          List<LedgerSnapshot.Node> nodes = admission.snapshot().nodes();
          for (int i = 0; i < nodes.size(); i++) {
            String node = nodeNames.get(i);
            read.apply(nodes.get(i)).ifPresent(bytes -> out.add((double) bytes, node));
          }
        });
  }
}
