package levee.model.cost;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import levee.protocol.schema.RiakVersion;

/** The peaks measured on real Riak TS nodes that every model starts from. */
final class ShippedPeaks {
  /**
   * @param restarted whether it was the node's first query after a restart
   */
  record Shipped(String table, Peak peak, boolean restarted) {}

  private ShippedPeaks() {}

  static List<Shipped> read(RiakVersion version) {
    String name = "peaks-" + version.release() + ".csv";
    try (var resource = ShippedPeaks.class.getResourceAsStream(name)) {
      var text = new String(Objects.requireNonNull(resource).readAllBytes(), UTF_8);
      return text.lines().skip(1).map(line -> parse(line.split(",", -1))).toList();
    } catch (IOException e) {
      throw new UncheckedIOException("levee.jar is damaged: cannot read its measured peaks", e);
    }
  }

  private static Shipped parse(String[] cells) {
    var workload =
        new Workload(
            Long.parseLong(cells[4]),
            Long.parseLong(cells[5]),
            Long.parseLong(cells[6]),
            Integer.parseInt(cells[7]),
            Double.parseDouble(cells[8]),
            Workload.Kind.valueOf(cells[1]),
            Long.parseLong(cells[9]),
            Integer.parseInt(cells[10]),
            Double.parseDouble(cells[11]),
            Boolean.parseBoolean(cells[2]),
            Boolean.parseBoolean(cells[3]));
    var peak =
        new Peak(
            workload,
            Long.parseLong(cells[12]),
            TimeUnit.MILLISECONDS.toNanos(Long.parseLong(cells[13])));
    return new Shipped(cells[0], peak, cells.length > 14 && Boolean.parseBoolean(cells[14]));
  }
}
