package levee.proxy.query;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import java.net.InetAddress;
import java.time.Instant;
import java.time.InstantSource;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;
import org.junit.jupiter.api.Test;

class RecentVerdictsTest {
  private final RecentVerdicts journal = new RecentVerdicts(InstantSource.fixed(Instant.EPOCH));

  private static Origin asking(String sql) {
    return new Origin(InetAddress.getLoopbackAddress(), ByteString.copyFromUtf8(sql));
  }

  @Test
  void manyAnswersPushOutOlderAnswersButNoRefusal() {
    journal.objected(
        "refuse",
        asking("x".repeat(100_000)),
        Refusal.of(RefusalReason.TOO_LARGE, "no").about("t"),
        "id");
    for (int i = 0; i < 1000; i++) {
      journal.answered(asking("q"), "t", 5L, 100L, 3);
    }

    assertThat(journal.recent()).hasSizeLessThan(100);
    assertThat(journal.recent())
        .filteredOn(entry -> entry.verdict().equals("refuse"))
        .singleElement()
        .satisfies(entry -> assertThat(entry.sql()).hasSizeLessThan(500));
    assertThat(journal.topTables(5)).containsExactly(new RecentVerdicts.Total("t", 1000, 1, 3000));
  }

  @Test
  void aFloodOfNamesIsBoundedAndLeavesTheBusiestInPlace() {
    journal.answered(asking("q"), "busy", null, null, 1);
    journal.answered(asking("q"), "busy", null, null, 1);
    for (int i = 0; i < 5000; i++) {
      journal.answered(asking("q"), "t" + i, null, null, 1);
    }

    assertThat(journal.topTables(5000))
        .hasSizeLessThanOrEqualTo(1000)
        .startsWith(new RecentVerdicts.Total("busy", 2, 0, 2));
  }
}
