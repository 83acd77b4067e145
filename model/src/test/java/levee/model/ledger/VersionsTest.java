package levee.model.ledger;

import static levee.model.ledger.Rig.denied;
import static levee.model.ledger.Rig.granted;
import static levee.model.ledger.Rig.price;
import static levee.protocol.schema.RiakVersion.TS_1_5;
import static levee.protocol.schema.RiakVersion.TS_3_0;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import levee.protocol.schema.RiakVersion;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class VersionsTest {
  private final Rig rig = Rig.withHeadroom(1000, 300);

  @BeforeEach
  void upgradeTheSmallerNode() {
    rig.admission.setVersion(0, TS_1_5);
    rig.admission.setVersion(1, TS_3_0);
  }

  private CompletableFuture<Grant> ask(RiakVersion version, long megabytes) {
    return rig.admission.request(
        new Claim(
            price(megabytes),
            price(megabytes),
            Claim.Turn.BY_PRICE,
            "client",
            Priority.NORMAL,
            0.9,
            Optional.empty(),
            0,
            rig.now + 2_000 * Rig.MS,
            Footprint.UNKNOWN,
            version));
  }

  @Test
  void aClaimHasOnlyTheMemoryOfItsVersionsNodes() {
    assertThat(denied(ask(TS_3_0, 500)).reason()).isEqualTo(Reason.NEVER_FITS);
    assertThat(rig.admission.ceilingBytes(TS_3_0, 0.9)).isLessThan(300 * Rig.MB);
    assertThat(granted(ask(TS_3_0, 100)).node()).isEqualTo(1);
    assertThat(granted(ask(TS_1_5, 500)).node()).isEqualTo(0);
  }

  @Test
  void aClaimThatWaitsForItsVersionHoldsUpNoOther() {
    rig.admission.setRole(1, NodeRole.ABSENT);
    CompletableFuture<Grant> waiting = ask(TS_3_0, 1);

    assertThat(granted(ask(TS_1_5, 1)).node()).isEqualTo(0);
    assertThat(waiting).isNotDone();
    rig.admission.setRole(1, NodeRole.SERVING);
    assertThat(granted(waiting).node()).isEqualTo(1);
  }
}
