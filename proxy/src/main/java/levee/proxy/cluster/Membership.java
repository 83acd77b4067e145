package levee.proxy.cluster;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeSet;
import levee.protocol.wire.Preflist;
import levee.proxy.config.HostPort;
import levee.proxy.config.NodeNumbers;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of the configured nodes are one cluster, from their views of the ring. The first
 * views choose the cluster. It is kept while its nodes are down, since a write to any other would
 * land in another database. For one thread.
 */
public final class Membership {
  /** What is known of one node. */
  public enum Verdict {
    /** It has not shown its ring since it came up. */
    UNCHECKED,
    /** No node shows a ring, so the operator's list stands. */
    ASSUMED,
    MEMBER,
    FOREIGN
  }

  private final Map<Integer, Verdict> verdicts = new HashMap<>();
  private final Map<Integer, String> faults = new HashMap<>();

  /** The node that holds each Erlang name. A cluster has no name twice. */
  private final Map<String, Integer> holders = new HashMap<>();

  private NodeNumbers nodes;
  private @Nullable Preflist ring;

  public Membership(List<HostPort> nodes) {
    this.nodes = NodeNumbers.of(nodes);
  }

  /** Forgets the nodes that are no longer listed. The cluster stays the same. */
  void setNodes(NodeNumbers changed) {
    nodes = changed;
    verdicts.keySet().retainAll(changed.listed());
    holders.values().retainAll(changed.listed());
  }

  public Verdict verdict(int node) {
    return verdicts.getOrDefault(node, Verdict.UNCHECKED);
  }

  boolean hasCluster() {
    return ring != null;
  }

  /** Why a foreign node is one, and the fix. */
  public String fault(int node) {
    return faults.getOrDefault(node, "");
  }

  /** A node may come back wiped, or another may take its address. */
  void onDown(int node) {
    if (verdict(node) != Verdict.FOREIGN) {
      verdicts.remove(node);
    }
  }

  /** Takes the views of those of the asked nodes that gave one. */
  public void onViews(Set<Integer> asked, NavigableMap<Integer, RingView> views) {
    if (views.isEmpty()) {
      asked.forEach(node -> verdicts.putIfAbsent(node, Verdict.ASSUMED));
      return;
    }
    Preflist current = currentRing(views);
    ring = current;
    asked.forEach(node -> verdicts.remove(node, Verdict.ASSUMED));
    holders
        .entrySet()
        .removeIf(holder -> hasLost(views.get(holder.getValue()), holder.getKey(), current));
    views.forEach((node, view) -> judge(node, view, current));
  }

  private static boolean hasLost(@Nullable RingView view, String name, Preflist ring) {
    return view != null && !(view.nodeName().equals(name) && agree(ring, view.ring()));
  }

  private Preflist currentRing(NavigableMap<Integer, RingView> views) {
    Preflist known = ring;
    if (known == null) {
      // The nodes that already serve are the cluster, whatever is added beside them.
      List<RingView> serving = viewsOf(Verdict.ASSUMED, views);
      return mostShared(serving.isEmpty() ? List.copyOf(views.values()) : serving);
    }
    // A node cannot leave its cluster without stopping, so a member's ring is the cluster's.
    List<RingView> members = viewsOf(Verdict.MEMBER, views);
    if (!members.isEmpty()) {
      return updated(known, mostShared(members));
    }
    boolean rebuilt =
        views.size() == nodes.listed().size()
            && views.values().stream().noneMatch(view -> agree(known, view.ring()));
    return rebuilt ? mostShared(List.copyOf(views.values())) : known;
  }

  private List<RingView> viewsOf(Verdict verdict, NavigableMap<Integer, RingView> views) {
    return views.keySet().stream()
        .filter(node -> verdict(node) == verdict)
        .map(views::get)
        .toList();
  }

  /** The ring of most nodes; then that with most owners; then that of the first node. */
  private static Preflist mostShared(List<RingView> views) {
    Comparator<Preflist> support =
        Comparator.comparingLong(
            ring ->
                views.stream()
                    .filter(view -> agree(ring, view.ring()))
                    .map(RingView::nodeName)
                    .distinct()
                    .count());
    Comparator<Preflist> order = support.thenComparingInt(ring -> ownerNames(ring).size());
    List<Preflist> rings = views.stream().map(RingView::ring).toList();
    // A ring that names no owner agrees with any other.
    return rings.stream()
        .filter(ring -> !ring.owners().isEmpty())
        .reduce((best, next) -> order.compare(next, best) > 0 ? next : best)
        .orElse(rings.get(0));
  }

  /** Owners that are down are missing from the later ring, and are still its owners. */
  private static Preflist updated(Preflist earlier, Preflist later) {
    Map<Long, String> owners = new HashMap<>(earlier.owners());
    owners.keySet().retainAll(later.partitions());
    owners.putAll(later.owners());
    return new Preflist(later.partitions(), owners);
  }

  /**
   * The two sides of a network split name different partitions' owners, and so agree. During a
   * handoff one owner may differ, but others are still shared.
   */
  private static boolean agree(Preflist a, Preflist b) {
    Set<String> shared = ownerNames(a);
    shared.retainAll(ownerNames(b));
    boolean sameOwners =
        a.owners().entrySet().stream()
            .allMatch(o -> b.owners().getOrDefault(o.getKey(), o.getValue()).equals(o.getValue()));
    return shared.size() > 1 || (sameOwners && a.partitions().equals(b.partitions()));
  }

  private static Set<String> ownerNames(Preflist ring) {
    return new HashSet<>(ring.owners().values());
  }

  private void judge(int node, RingView view, Preflist cluster) {
    String fault = "";
    if (!agree(cluster, view.ring())) {
      fault =
          "it is not in the cluster of %s; join it to that, or remove it from nodes"
              .formatted(String.join(", ", new TreeSet<>(ownerNames(cluster))));
    } else {
      int holder = holders.computeIfAbsent(view.nodeName(), name -> node);
      if (holder != node) {
        fault =
            ("it has the same name as %s, %s, so it is that node again or one of another cluster;"
                    + " remove it from nodes, or rename it and join it")
                .formatted(nodes.address(holder), view.nodeName());
      }
    }
    verdicts.put(node, fault.isEmpty() ? Verdict.MEMBER : Verdict.FOREIGN);
    faults.put(node, fault);
  }
}
