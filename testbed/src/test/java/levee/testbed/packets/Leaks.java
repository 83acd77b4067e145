package levee.testbed.packets;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import io.netty.util.ResourceLeakDetector;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Fails a test class that leaked a buffer. It leaks one itself and waits for that report, which
 * proves that the detector is on and has looked.
 */
final class Leaks implements BeforeAllCallback, AfterAllCallback {
  private final List<String> reports = new CopyOnWriteArrayList<>();

  @Override
  public void beforeAll(ExtensionContext context) {
    assertThat(ResourceLeakDetector.getLevel()).isEqualTo(ResourceLeakDetector.Level.PARANOID);
    ByteBufUtil.setLeakListener((type, records) -> reports.add(records));
  }

  @Override
  public void afterAll(ExtensionContext context) {
    String planted = "leaked on purpose to prove the detector: " + UUID.randomUUID();
    ByteBufAllocator.DEFAULT.buffer(1).touch(planted);
    Awaitility.await()
        .atMost(Duration.ofSeconds(30))
        .until(
            () -> {
              System.gc();
              // Leaks are reported on allocation.
              ByteBufAllocator.DEFAULT.buffer(1).release();
              return reports.stream().anyMatch(report -> report.contains(planted));
            });
    assertThat(reports).allMatch(report -> report.contains(planted));
  }
}
