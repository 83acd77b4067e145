package levee.testbed.standin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import levee.protocol.result.Result;
import levee.protocol.schema.Value;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MailboxTest {
  private static final Result LATE = new Result(List.of(), List.of(List.of(new Value.Int(1))));

  private final Mailbox mailbox = new Mailbox();

  @BeforeEach
  void timeOut() {
    assertThatThrownBy(() -> mailbox.submitAndAwait(() -> {}, Duration.ZERO))
        .hasMessage("no response from backend");
  }

  @Test
  void aLateResultAnswersTheNextQuery() throws InterruptedException {
    Runnable lateThenOwn =
        () -> {
          mailbox.deliver(LATE);
          mailbox.deliver(Result.EMPTY);
        };
    assertThat(mailbox.submitAndAwait(lateThenOwn, Duration.ZERO)).isEqualTo(LATE);
  }

  @Test
  void aLateResultThatFindsTheConnectionIdleIsDropped() throws InterruptedException {
    mailbox.deliver(LATE);
    assertThat(mailbox.submitAndAwait(() -> mailbox.deliver(Result.EMPTY), Duration.ZERO))
        .isEqualTo(Result.EMPTY);
  }
}
