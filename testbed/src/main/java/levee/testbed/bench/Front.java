package levee.testbed.bench;

import java.net.InetSocketAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Where the load is sent.
 *
 * @param process the proxy's; null for a direct connection
 */
record Front(String name, InetSocketAddress address, @Nullable ProcessHandle process) {
  Duration cpu() {
    return process == null ? Duration.ZERO : process.info().totalCpuDuration().orElseThrow();
  }
}
