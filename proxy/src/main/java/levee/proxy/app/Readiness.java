package levee.proxy.app;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import levee.model.ledger.Admission;
import levee.model.ledger.Headroom;
import levee.model.ledger.LedgerSnapshot;
import levee.proxy.admin.AdminResponse;
import levee.proxy.cluster.Cluster;
import levee.proxy.cluster.NodeState;
import levee.proxy.config.HostPort;

/** Answers {@code /ready}: whether some node is both reached and of known headroom, or why not. */
final class Readiness {

  private final Admission admission;
  private final Cluster cluster;
  private final Supplier<Optional<String>> securityFault;
  private volatile boolean stopping;

  Readiness(Admission admission, Cluster cluster, Supplier<Optional<String>> securityFault) {
    this.cluster = cluster;
    this.securityFault = securityFault;

    this.admission = admission;
  }

  void onStopping() {
    stopping = true;
  }

  AdminResponse answer() {
    List<String> faults = faults();
    return faults.isEmpty()
        ? AdminResponse.text(200, "ready")
        : AdminResponse.text(503, String.join("\n", faults));
  }

  List<String> faults() {
    if (stopping) {
      return List.of("stopping");
    }
    List<String> faults = new ArrayList<>();
    List<Integer> listed = cluster.connector().topology().listed();
    List<LedgerSnapshot.Node> states = admission.snapshot().nodes();
    for (int node : listed) {
      HostPort address = cluster.connector().address(node);
      Optional<String> loginFault = cluster.loginFault(node);
      NodeState state = cluster.connector().topology().state(node);
      if (state == NodeState.DRAINED || state == NodeState.STARTING) {
        faults.add(address + ": " + state.label());
      } else if (state == NodeState.FOREIGN) {
        faults.add(address + ": not in the cluster");
      } else if (!states.get(node).available()) {
        faults.add(address + ": not reached");
      } else if (loginFault.isPresent()) {
        faults.add(address + ": " + loginFault.get());
      } else if (states.get(node).headroom() instanceof Headroom.Unknown unknown) {
        faults.add(address + ": headroom is unknown: " + unknown.reason());
      } else {
        return securityFault.get().stream().toList();
      }
    }
    return faults;
  }
}
