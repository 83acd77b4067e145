package levee.proxy.fleet;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import levee.model.ledger.PeerView;
import levee.proxy.config.HostPort;

/** Translates between this instance's node numbers and the addresses that the fleet goes by. */
final class NodeNames {
  private final List<String> names;

  NodeNames(List<HostPort> nodes) {
    names = nodes.stream().map(node -> node.toString().toLowerCase(Locale.ROOT)).toList();
  }

  String name(int node) {
    return names.get(node);
  }

  int number(String name) {
    return names.contains(name) ? names.indexOf(name) : PeerView.Query.UNLISTED;
  }

  Map<String, Long> byName(List<Long> bytesByNumber) {
    Map<String, Long> bytes = new HashMap<>();
    for (int node = 0; node < names.size(); node++) {
      bytes.put(names.get(node), bytesByNumber.get(node));
    }
    return bytes;
  }

  /**
   * Sums the instances' figures for each node. One that an instance does not list gets its most.
   */
  List<Long> sum(List<Map<String, Long>> bytesByName) {
    return names.stream()
        .map(name -> bytesByName.stream().mapToLong(bytes -> on(name, bytes)).sum())
        .toList();
  }

  private static long on(String name, Map<String, Long> bytes) {
    return bytes.getOrDefault(name, bytes.values().stream().reduce(0L, Math::max));
  }
}
