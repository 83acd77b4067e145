package levee.proxy.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class NodeNumbersTest {
  private static List<HostPort> at(int... ports) {
    return IntStream.of(ports).mapToObj(port -> new HostPort("riak", port)).toList();
  }

  @Test
  void aNumberIsNeverGivenToAnotherAddress() {
    NodeNumbers replaced = NodeNumbers.of(at(1, 2)).changedTo(at(3, 2));

    assertThat(replaced.listed()).containsExactly(2, 1);
    assertThat(replaced.changedTo(at(1, 3)).listed()).containsExactly(0, 2);
  }

  @Test
  void onlySoManyRemovedAddressesAreKept() {
    var many = NodeNumbers.of(at(IntStream.rangeClosed(1, NodeNumbers.MAX_REMOVED + 1).toArray()));

    assertThat(many.changedTo(at(1)).listed()).containsExactly(0);
    assertThatThrownBy(() -> many.changedTo(at(8087))).hasMessageContaining("restart");
  }
}
