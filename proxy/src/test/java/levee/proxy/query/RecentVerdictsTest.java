package levee.proxy.query;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import levee.protocol.sql.StatementForm;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;
import levee.proxy.query.RecentVerdicts.Entry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@SuppressWarnings("NullAway.Init") // JUnit fills the directory
class RecentVerdictsTest {
  private static final InstantSource WALL = InstantSource.fixed(Instant.EPOCH);

  @TempDir Path directory;

  private static Origin asking(String sql) {
    return new Origin(
        InetAddress.getLoopbackAddress(),
        ByteString.copyFromUtf8(sql),
        new StatementForm("f", "a = ?"),
        null,
        null);
  }

  private static Entry refuse(RefusalHistory history, String sql) {
    Refusal refusal = Refusal.of(RefusalReason.TOO_LARGE, "Range 2016 to 2018").about("t");
    return new RecentVerdicts(history, WALL).refused("refuse", asking(sql), refusal);
  }

  /** The one before it is never closed, as after a kill. */
  private RefusalHistory restarted() {
    return new RefusalHistory(Optional.of(directory), Runnable::run);
  }

  private static Optional<Entry> find(RefusalHistory history, Entry entry) {
    return history.find(String.valueOf(entry.id()));
  }

  @Test
  void manyAnswersPushOutOlderAnswersButNoRefusal() {
    RefusalHistory history = new RefusalHistory(Optional.empty(), Runnable::run);
    RecentVerdicts recent = new RecentVerdicts(history, WALL);
    Entry refusal = refuse(history, "x".repeat(100_000));
    for (int i = 0; i < 1000; i++) {
      recent.answered(asking("q"), "t", 3);
    }

    assertThat(recent.recent()).hasSizeLessThan(100).contains(refusal);
    assertThat(refusal.sql()).hasSizeLessThan(1100);
  }

  @Test
  void theLastTenThousandRefusalsOutlastAKillOnBoundedDisk() throws IOException {
    List<Runnable> writes = new ArrayList<>();
    RefusalHistory history = new RefusalHistory(Optional.of(directory), writes::add);
    List<Entry> made = new ArrayList<>();
    for (int i = 1; i <= 32_000; i++) {
      made.add(refuse(history, "a = 'é\n" + i + "'"));
      if (i % 1000 == 0) {
        writes.remove(0).run();
      }
    }

    RefusalHistory after = restarted();
    assertThat(made.subList(22_000, 32_000))
        .allMatch(entry -> find(after, entry).equals(Optional.of(entry)));
    assertThat(after.latest(20_000)).hasSize(10_000);
    assertThat(Files.readAllLines(directory.resolve("refusals.jsonl"))).hasSize(2000);
    assertThat(Files.getPosixFilePermissions(directory.resolve("refusals.jsonl")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Test
  void damagedLinesSpoilNeitherEarlierNorLaterOnes() throws IOException {
    Entry earlier = refuse(restarted(), "a = 1");
    Path file = directory.resolve("refusals.jsonl");
    Files.write(file, new byte[] {0, -1, '\n'}, APPEND);
    Files.writeString(file, "null\n[]\n{}\n{\"id\":\"00000000\",\"sq", APPEND);
    Entry later = refuse(restarted(), "a = 2");

    assertThat(restarted().latest(10)).containsExactly(earlier, later);
  }

  @Test
  void aFileThatCannotBeWrittenLeavesRefusalsInMemory() throws IOException {
    Files.createDirectory(directory.resolve("refusals.jsonl"));
    RefusalHistory history = restarted();
    Entry refusal = refuse(history, "a = 1");

    assertThat(find(history, refusal)).contains(refusal);
  }

  @Test
  void theLogHasTheFormAndNothingThatComesOfALiteral() {
    assertThat(VerdictLog.line(refuse(restarted(), "a = 'secret'"), 0))
        .endsWith("form=\"a = ?\"")
        .doesNotContain("secret", "2016 to");
  }
}
