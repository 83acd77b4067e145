package levee.testbed.process;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/** The {@code prometheus} on the PATH, on a free loopback port and with a database of its own. */
public final class PrometheusProcess implements AutoCloseable {
  private static final String PROGRAM = "prometheus";

  private final InetSocketAddress address = Addresses.free();
  private final Http http = new Http(address);
  private final Child child;

  private PrometheusProcess(Duration interval, List<String> targets) throws IOException {
    child =
        new Child(
            PROGRAM,
            folder -> {
              Path config = folder.resolve("prometheus.yml");
              Files.writeString(config, config(interval, targets));
              return new ProcessBuilder(
                  PROGRAM,
                  "--config.file=" + config,
                  "--storage.tsdb.path=" + folder.resolve("data"),
                  "--web.listen-address=" + Addresses.format(address));
            });
  }

  public static boolean installed() {
    return Child.onPath(PROGRAM).isPresent();
  }

  /** Returns once every target has been scraped, which can take 5 s and a whole interval. */
  public static PrometheusProcess scrape(Duration interval, InetSocketAddress... targets)
      throws IOException, InterruptedException {
    var prometheus =
        new PrometheusProcess(interval, Arrays.stream(targets).map(Addresses::format).toList());
    prometheus.child.await("scrape its targets", () -> prometheus.targetsUp() == targets.length);
    return prometheus;
  }

  private static String config(Duration interval, List<String> targets) {
    return """
    global:
      scrape_interval: %sms
    scrape_configs:
      - job_name: node
        static_configs:
          - targets: ['%s']
    """
        .formatted(interval.toMillis(), String.join("', '", targets));
  }

  private int targetsUp() throws IOException, InterruptedException {
    String reply = http.get("/api/v1/query?query=up%3D%3D1").body();
    return new ObjectMapper().readTree(reply).at("/data/result").size();
  }

  /** The value for Levee's {@code --prometheus}. */
  public String url() {
    return http.url().toString();
  }

  @Override
  public void close() {
    child.close();
  }
}
