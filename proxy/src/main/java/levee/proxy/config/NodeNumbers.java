package levee.proxy.config;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Which number stands for which node. An address keeps its number for the life of the process, even
 * while it is not in the settings, so whatever holds a number never comes to mean another node.
 *
 * @param addresses every address that has been listed, by its number
 * @param listed the numbers of those that are listed now, in the order of the settings
 */
public record NodeNumbers(List<HostPort> addresses, List<Integer> listed) {
  static final int MAX_REMOVED = 256;

  public static NodeNumbers of(List<HostPort> nodes) {
    return new NodeNumbers(List.copyOf(nodes), IntStream.range(0, nodes.size()).boxed().toList());
  }

  /** The numbers once these nodes are listed instead. */
  public NodeNumbers changedTo(List<HostPort> nodes) {
    List<HostPort> all = new ArrayList<>(addresses);
    nodes.stream().filter(node -> !addresses.contains(node)).forEach(all::add);
    if (all.size() - nodes.size() > MAX_REMOVED) {
      throw new ConfigException(
          "nodes: at most " + MAX_REMOVED + " addresses can be removed without a restart");
    }
    return new NodeNumbers(List.copyOf(all), nodes.stream().map(all::indexOf).toList());
  }

  /** How many numbers have been given out. */
  public int count() {
    return addresses.size();
  }

  public HostPort address(int node) {
    return addresses.get(node);
  }

  public List<HostPort> listedAddresses() {
    return listed.stream().map(addresses::get).toList();
  }
}
