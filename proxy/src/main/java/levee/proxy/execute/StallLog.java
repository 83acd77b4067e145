package levee.proxy.execute;

import com.fasterxml.jackson.databind.node.TextNode;
import java.net.InetAddress;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs the queries that have stopped making progress. The writer must not be an event loop. */
public record StallLog(Executor writer) {
  private static final Logger LOG = LoggerFactory.getLogger(StallLog.class);

  void onStalled(String table, InetAddress client, String why) {
    writer.execute(
        () ->
            LOG.warn(
                "a sliced query is making no progress: table={} client={} cause={}",
                new TextNode(table),
                client.getHostAddress(),
                new TextNode(why)));
  }
}
