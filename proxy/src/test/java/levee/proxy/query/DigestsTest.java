package levee.proxy.query;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.util.List;
import levee.protocol.sql.StatementForm;
import org.junit.jupiter.api.Test;

class DigestsTest {
  private final Digests digests = new Digests();

  private static Origin of(String form) {
    return new Origin(
        InetAddress.getLoopbackAddress(), null, new StatementForm(form, form), null, null);
  }

  private List<Digests.Digest> forms(Tally.Measure sort) {
    return digests.list(Digests.By.FORM, sort);
  }

  @Test
  void aFloodOfRareFormsIsBoundedAndLeavesTheHeaviestByEachMeasure() {
    digests.onCall(of("BYTES"), "t", 1, 900, 1);
    digests.onCall(of("ROWS"), "t", 900, 1, 1);
    digests.onCall(of("TIME"), "t", 1, 1, 900);
    digests.onRefusal(of("REFUSALS"), "t", true);
    for (int i = 0; i < 20_000; i++) {
      digests.onCall(of("rare " + i), "t" + i, 2, 2, 2);
      if (i >= 10_000 && i % 400 == 0) {
        digests.onCall(of("CALLS"), "t", 0, 0, 0);
      }
    }

    for (Tally.Measure measure : Tally.Measure.values()) {
      assertThat(forms(measure).get(0).id()).isEqualTo(measure.name());
    }
    assertThat(forms(Tally.Measure.CALLS)).hasSizeLessThanOrEqualTo(Tallies.MAX_KEYS);
    assertThat(digests.list(Digests.By.TABLE, Tally.Measure.CALLS))
        .hasSizeLessThanOrEqualTo(Tallies.MAX_KEYS);
  }

  @Test
  void hugePricesDoNotOverflow() {
    digests.onCall(of("a"), "t", 0, Long.MAX_VALUE - 1, 0);
    digests.onCall(of("a"), "t", 0, Long.MAX_VALUE - 1, 0);

    assertThat(forms(Tally.Measure.BYTES).get(0).bytes()).isEqualTo(Long.MAX_VALUE);
  }
}
