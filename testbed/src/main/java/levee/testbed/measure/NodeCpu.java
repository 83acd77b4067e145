package levee.testbed.measure;

import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import levee.testbed.process.Http;
import levee.testbed.process.TestNode;

/** The CPU time that a node has used, by its metrics. */
public final class NodeCpu {
  private static final Pattern CPU = Pattern.compile("\nnode_cpu_seconds_total\\S+ (\\S+)");

  private final Http exporter;

  public NodeCpu(TestNode node) {
    exporter = new Http(node.metricsAddress());
  }

  public double seconds() throws IOException, InterruptedException {
    Matcher line = CPU.matcher(exporter.get("/metrics").body());
    if (!line.find()) {
      throw new IOException("the node's metrics have no CPU time");
    }
    return Double.parseDouble(line.group(1));
  }
}
