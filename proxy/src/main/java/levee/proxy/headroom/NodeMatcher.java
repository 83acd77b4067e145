package levee.proxy.headroom;

import io.netty.util.NetUtil;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import levee.proxy.config.ConfigException;
import levee.proxy.config.HostPort;

/**
 * Picks a node's series out of a result: by the operator's mapping, else by the host in the label
 * whatever its port, else by the addresses that the two hosts resolve to.
 */
final class NodeMatcher {
  private final List<HostPort> nodes;
  private final String label;
  private final HostNames names;
  private final Map<Integer, String> mapped = new HashMap<>();

  NodeMatcher(PrometheusSettings settings, List<HostPort> nodes, HostNames names) {
    this.nodes = nodes;
    this.label = settings.label();
    this.names = names;
    settings.instances().forEach(this::map);
  }

  private void map(String nodeName, String value) {
    boolean used = false;
    for (int node = 0; node < nodes.size(); node++) {
      HostPort address = nodes.get(node);
      if (host(nodeName).equals(HostNames.canonical(address.host()))
          && (!hasPort(nodeName) || nodeName.endsWith(":" + address.port()))) {
        mapped.put(node, value);
        used = true;
      }
    }
    if (!used) {
      throw new ConfigException(
          "prometheus.instances: %s is not one of the nodes %s".formatted(nodeName, nodes));
    }
  }

  List<PrometheusSeries> select(int node, List<PrometheusSeries> result) {
    List<PrometheusSeries> labelled =
        result.stream().filter(series -> !value(series).isEmpty()).toList();
    String given = mapped.get(node);
    if (given != null && hasPort(given)) {
      return labelled.stream().filter(series -> value(series).equalsIgnoreCase(given)).toList();
    }
    String wanted = given != null ? host(given) : HostNames.canonical(nodes.get(node).host());
    List<PrometheusSeries> named =
        labelled.stream().filter(s -> host(value(s)).equals(wanted)).toList();
    return named.isEmpty() && given == null ? atSameAddress(wanted, labelled) : named;
  }

  private List<PrometheusSeries> atSameAddress(String wanted, List<PrometheusSeries> result) {
    List<String> hosts = new ArrayList<>(List.of(wanted));
    result.forEach(series -> hosts.add(host(value(series))));
    names.lookUp(hosts);
    return result.stream()
        .filter(
            s -> !Collections.disjoint(names.addresses(wanted), names.addresses(host(value(s)))))
        .toList();
  }

  /** Tells the operator what there was to choose from. */
  String explainMiss(int node, List<PrometheusSeries> result) {
    return "wanted %s %s, but saw %s; set prometheus.instances or prometheus.label"
        .formatted(
            label,
            mapped.getOrDefault(node, nodes.get(node).host()),
            result.stream().map(this::value).distinct().sorted().limit(8).toList());
  }

  private String value(PrometheusSeries series) {
    return series.labels().getOrDefault(label, "");
  }

  private static boolean hasPort(String value) {
    return !NetUtil.isValidIpV6Address(value) && value.matches(".*:\\d+");
  }

  /** The host of {@code host}, {@code host:9100}, {@code [::1]:9100} or a URL. */
  private static String host(String value) {
    String authority = value.replaceFirst("^\\w+://([^/]*).*", "$1");
    return HostNames.canonical(
        hasPort(authority) ? authority.replaceFirst(":\\d+$", "") : authority);
  }
}
