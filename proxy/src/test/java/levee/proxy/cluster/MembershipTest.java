package levee.proxy.cluster;

import static levee.proxy.cluster.Membership.Verdict.ASSUMED;
import static levee.proxy.cluster.Membership.Verdict.FOREIGN;
import static levee.proxy.cluster.Membership.Verdict.MEMBER;
import static levee.proxy.cluster.Membership.Verdict.UNCHECKED;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import levee.protocol.wire.Preflist;
import levee.proxy.cluster.Membership.Verdict;
import levee.proxy.config.HostPort;
import levee.proxy.config.NodeNumbers;
import org.junit.jupiter.api.Test;

class MembershipTest {
  private static final String DOWN = "down";
  private static final String SILENT = "silent";

  private Membership membership;

  /**
   * A view is the node's name and the owners of three partitions, as in {@code a:aba}. A dot stands
   * for an owner that the node cannot reach.
   */
  private List<Verdict> round(String... answers) {
    if (membership == null) {
      membership =
          new Membership(
              IntStream.range(0, answers.length).mapToObj(i -> new HostPort("h" + i, 1)).toList());
    }
    Set<Integer> asked = new HashSet<>();
    NavigableMap<Integer, RingView> views = new TreeMap<>();
    for (int node = 0; node < answers.length; node++) {
      if (answers[node].equals(DOWN)) {
        membership.onDown(node);
      } else if (asked.add(node) && !answers[node].equals(SILENT)) {
        views.put(node, view(answers[node]));
      }
    }
    membership.onViews(asked, views);
    return IntStream.range(0, answers.length).mapToObj(membership::verdict).toList();
  }

  private static RingView view(String text) {
    Map<Long, String> owners = new HashMap<>();
    for (int i = 0; i < 3; i++) {
      owners.put((long) i, text.substring(2 + i, 3 + i));
    }
    owners.values().removeIf("."::equals);
    return new RingView(text.substring(0, 1), new Preflist(Set.of(0L, 1L, 2L), owners));
  }

  @Test
  void theClusterOfMostNodesIsChosenWhateverTheirOrder() {
    assertThat(round("x:xyz", "a:aba", "b:aba")).containsExactly(FOREIGN, MEMBER, MEMBER);
    assertThat(membership.fault(0)).contains("not in the cluster of a, b");
  }

  @Test
  void aNodeOfALargerClusterIsChosenOverOneThatWasNeverJoined() {
    assertThat(round("x:xxx", "a:abc")).containsExactly(FOREIGN, MEMBER);
  }

  @Test
  void aNodeThatAlreadyServesIsChosenOverALargerClusterThatIsAdded() {
    round(SILENT, DOWN, DOWN);
    assertThat(round("a:aaa", "x:xyz", "y:xyz")).containsExactly(MEMBER, FOREIGN, FOREIGN);
  }

  @Test
  void aNodeMayBeListedAgainUnderAnotherAddress() {
    assertThat(round("a:aba", "b:aba")).containsExactly(MEMBER, MEMBER);
    var first = new HostPort("h0", 1);
    var nodes = NodeNumbers.of(List.of(first, new HostPort("h1", 1)));
    membership.setNodes(nodes.changedTo(List.of(first, new HostPort("h2", 1))));
    assertThat(round("a:aba", DOWN, "b:aba")).containsExactly(MEMBER, UNCHECKED, MEMBER);
  }

  @Test
  void anotherClusterDoesNotTakeOverWhileTheChosenOneIsDown() {
    assertThat(round("a:aaa", "x:xxx")).containsExactly(MEMBER, FOREIGN);
    assertThat(round(DOWN, "x:xxx")).containsExactly(UNCHECKED, FOREIGN);
    assertThat(round(SILENT, SILENT)).containsExactly(ASSUMED, FOREIGN);
    assertThat(round("a:aaa", "x:xxx")).containsExactly(MEMBER, FOREIGN);
  }

  @Test
  void aNodeIsLetInOnceItHasJoined() {
    round("a:aaa", "b:bbb");

    assertThat(round("a:aaa", "b:aaa")).containsExactly(MEMBER, MEMBER);
  }

  @Test
  void twoNodesWithTheDefaultNameAreNotOneCluster() {
    assertThat(round("r:rrr", "r:rrr")).containsExactly(MEMBER, FOREIGN);
    assertThat(membership.fault(1)).contains("same name as h0:1");
    assertThat(round(DOWN, "r:rrr")).containsExactly(UNCHECKED, FOREIGN);
  }

  @Test
  void aNodeThatComesBackWipedIsKeptOutEvenIfItIsAlone() {
    round("a:aba", "b:aba");
    round(DOWN, "b:.b.");
    round(DOWN, DOWN);

    assertThat(round("a:aaa", DOWN)).containsExactly(FOREIGN, UNCHECKED);
    assertThat(round("a:aaa", "b:.b.")).containsExactly(FOREIGN, MEMBER);
  }

  @Test
  void aNetworkSplitAndAHandoffExcludeNobody() {
    assertThat(round("a:a..", "b:.bc", "d:...")).containsOnly(MEMBER);
    assertThat(round("a:abc", "b:abd", "d:abd")).containsOnly(MEMBER);
  }

  @Test
  void aChangedRingIsFollowed() {
    round("a:aaa", DOWN);
    round("a:bcd", DOWN);

    assertThat(round(DOWN, "b:bcd")).containsExactly(UNCHECKED, MEMBER);
  }

  @Test
  void aClusterThatWasRebuiltWholeIsAccepted() {
    round("a:aba", "b:aba");
    round(DOWN, DOWN);

    assertThat(round("x:xyx", "y:xyx")).containsOnly(MEMBER);
  }

  @Test
  void theListStandsOnlyWhileNoNodeShowsARing() {
    assertThat(round(SILENT, SILENT)).containsOnly(ASSUMED);
    assertThat(round("a:aaa", SILENT)).containsExactly(MEMBER, UNCHECKED);
  }
}
