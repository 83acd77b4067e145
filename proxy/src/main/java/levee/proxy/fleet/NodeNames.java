package levee.proxy.fleet;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import levee.model.ledger.PeerView;
import levee.proxy.config.HostPort;
import levee.proxy.config.NodeNumbers;

/** Translates between this instance's node numbers and the addresses that the fleet goes by. */
final class NodeNames {
  private record Names(List<String> byNumber, List<Integer> listed) {}

  private volatile Names names;

  NodeNames(List<HostPort> nodes) {
    names = names(NodeNumbers.of(nodes));
  }

  void set(NodeNumbers nodes) {
    names = names(nodes);
  }

  private static Names names(NodeNumbers nodes) {
    return new Names(
        nodes.addresses().stream().map(node -> node.toString().toLowerCase(Locale.ROOT)).toList(),
        nodes.listed());
  }

  String name(int node) {
    return names.byNumber().get(node);
  }

  int number(String name) {
    return names.listed().stream()
        .filter(node -> name(node).equals(name))
        .findFirst()
        .orElse(PeerView.Query.UNLISTED);
  }

  /** The figures may be from before a node was added. */
  Map<String, Long> byName(List<Long> bytesByNumber) {
    Map<String, Long> bytes = new HashMap<>();
    for (int node : names.listed()) {
      bytes.put(name(node), node < bytesByNumber.size() ? bytesByNumber.get(node) : 0);
    }
    return bytes;
  }

  /**
   * Sums the instances' figures for each node. One that an instance does not list gets its most.
   */
  List<Long> sum(List<Map<String, Long>> bytesByName) {
    return names.byNumber().stream()
        .map(name -> bytesByName.stream().mapToLong(bytes -> on(name, bytes)).sum())
        .toList();
  }

  private static long on(String name, Map<String, Long> bytes) {
    return bytes.getOrDefault(name, bytes.values().stream().reduce(0L, Math::max));
  }
}
