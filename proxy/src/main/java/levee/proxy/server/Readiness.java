package levee.proxy.server;

import java.util.ArrayList;
import java.util.List;
import levee.model.ledger.Admission;
import levee.model.ledger.Headroom;
import levee.model.ledger.LedgerSnapshot;
import levee.proxy.admin.AdminResponse;
import levee.proxy.config.HostPort;

/** Answers {@code /ready}: whether some node is both reached and of known headroom, or why not. */
final class Readiness {
  private final List<HostPort> nodes;
  private final Admission admission;
  private volatile boolean stopping;

  Readiness(List<HostPort> nodes, Admission admission) {
    this.nodes = nodes;
    this.admission = admission;
  }

  void onStopping() {
    stopping = true;
  }

  AdminResponse answer() {
    if (stopping) {
      return AdminResponse.text(503, "stopping");
    }
    List<String> faults = new ArrayList<>();
    List<LedgerSnapshot.Node> states = admission.snapshot().nodes();
    for (int node = 0; node < nodes.size(); node++) {
      if (!states.get(node).available()) {
        faults.add(nodes.get(node) + ": not reached");
      } else if (states.get(node).headroom() instanceof Headroom.Unknown unknown) {
        faults.add(nodes.get(node) + ": headroom is unknown: " + unknown.reason());
      } else {
        return AdminResponse.text(200, "ready");
      }
    }
    return AdminResponse.text(503, String.join("\n", faults));
  }
}
