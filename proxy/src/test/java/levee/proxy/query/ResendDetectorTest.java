package levee.proxy.query;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import java.net.InetAddress;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Request;
import levee.proxy.config.Network;
import org.junit.jupiter.api.Test;

class ResendDetectorTest {
  private static final InetAddress CLIENT = Network.address("10.0.0.1");

  private final AtomicLong nanos = new AtomicLong();
  private final ResendDetector repeats = new ResendDetector(nanos::get);

  private static Request.Query query(String sql) {
    return new Request.Query(Encoding.TTB, ByteString.copyFromUtf8(sql), null);
  }

  private String askAt(long ms, InetAddress client, String sql) {
    nanos.set(TimeUnit.MILLISECONDS.toNanos(ms));
    return repeats.onQuery(client, query(sql), nanos.get());
  }

  @Test
  void theNodeClientsThreeResendsAreRepeatsAndAFourthIsNot() {
    repeats.onRefused(CLIENT, query("q"), "id");

    assertThat(Stream.of(103, 305, 606, 607).map(ms -> askAt(ms, CLIENT, "q")))
        .containsExactly("id", "id", "id", null);
  }

  @Test
  void anotherClientAnotherQueryOrALaterRetryWaitsAsUsual() {
    repeats.onRefused(CLIENT, query("q"), "id");

    assertThat(askAt(1, Network.address("10.0.0.2"), "q")).isNull();
    assertThat(askAt(2, CLIENT, "r")).isNull();
    assertThat(askAt(1000, CLIENT, "q")).isNull();
  }
}
