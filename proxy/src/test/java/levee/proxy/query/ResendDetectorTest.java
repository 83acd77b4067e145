package levee.proxy.query;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Request;
import levee.proxy.plan.RefusalReason;
import org.junit.jupiter.api.Test;

class ResendDetectorTest {
  private final AtomicLong nanos = new AtomicLong();
  private final ResendDetector resends = new ResendDetector(nanos::get);

  private static Request.Query query(String sql) {
    return new Request.Query(Encoding.TTB, ByteString.copyFromUtf8(sql), null);
  }

  private String askAt(long ms, String connection, String sql) {
    nanos.set(TimeUnit.MILLISECONDS.toNanos(ms));
    ResendDetector.First first = resends.onQuery(connection, query(sql), nanos.get());
    return first == null ? null : first.id();
  }

  @Test
  void theNodeClientsThreeResendsAreRecognisedAndAFourthIsNot() {
    resends.onRefused("one", query("q"), RefusalReason.MEMORY_BUSY, "id");
    assertThat(Stream.of(103, 305, 606, 607).map(ms -> askAt(ms, "one", "q")))
        .containsExactly("id", "id", "id", null);
  }

  @Test
  void anotherConnectionAnotherQueryOrALaterRetryWaitsAsUsual() {
    resends.onRefused("one", query("q"), RefusalReason.MEMORY_BUSY, "id");
    assertThat(askAt(1, "two", "q")).isNull();
    assertThat(askAt(2, "one", "r")).isNull();
    assertThat(askAt(1000, "one", "q")).isNull();
  }
}
