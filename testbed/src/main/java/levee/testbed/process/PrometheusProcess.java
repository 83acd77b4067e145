package levee.testbed.process;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;

/** The {@code prometheus} on the PATH, on a free loopback port and with a database of its own. */
public final class PrometheusProcess implements AutoCloseable {
  private static final String PROGRAM = "prometheus";

  private final InetSocketAddress address = Addresses.free();
  private final Http http = new Http(address);
  private final Child child;

  private PrometheusProcess(String config) throws IOException {
    child =
        new Child(
            PROGRAM,
            folder -> {
              Path file = Files.writeString(folder.resolve("prometheus.yml"), config);
              return new ProcessBuilder(
                  PROGRAM,
                  "--config.file=" + file,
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
    return scrape(interval, Arrays.stream(targets).collect(toMap(Addresses::format, t -> t)));
  }

  /** The same, with a chosen {@code instance} label for each target. */
  public static PrometheusProcess scrape(Duration interval, Map<String, InetSocketAddress> targets)
      throws IOException, InterruptedException {
    var config = new StringBuilder("global: {scrape_interval: " + interval.toMillis() + "ms}\n");
    config.append("scrape_configs:\n- job_name: node\n  static_configs:\n");
    targets.forEach(
        (instance, target) ->
            config.append(
                "  - {targets: ['%s'], labels: {instance: '%s'}}\n"
                    .formatted(Addresses.format(target), instance)));
    var prometheus = new PrometheusProcess(config.toString());
    prometheus.child.await("scrape its targets", () -> prometheus.targetsUp() == targets.size());
    return prometheus;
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
