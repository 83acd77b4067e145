package levee.proxy.app;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import levee.proxy.admin.AdminClient;
import levee.proxy.admin.NodeRoutes;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code levee drain}: takes a node out of a running Levee's service. */
@Command(
    name = "drain",
    description = "Have a running Levee send a node no new work. What is under way finishes.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class DrainCommand implements Callable<Integer> {
  private static final Duration POLL_PERIOD = Duration.ofMillis(200);
  private static final Duration MAX_WAIT = Duration.ofMinutes(10);

  @Spec private CommandSpec command;
  @Mixin private NodeArgument node;

  @Option(
      names = "--wait",
      description = "Return once the node is idle, and fail if it is not within 10 minutes.")
  private boolean waitUntilIdle;

  @Mixin private AdminFlag admin;

  @Override
  public Integer call() throws IOException, InterruptedException {
    AdminClient client = admin.client();
    JsonNode answer = node.post(client, "drain");
    for (long polls = 0; waitUntilIdle && !answer.path("idle").asBoolean(); polls++) {
      if (polls == MAX_WAIT.dividedBy(POLL_PERIOD)) {
        throw new IOException("the node is drained, but still not idle after 10 minutes");
      }
      Thread.sleep(POLL_PERIOD.toMillis());
      answer = stillDrained(client, answer.path("address"));
    }
    command.commandLine().getOut().println(node.show(answer));
    return ExitCode.OK;
  }

  private static JsonNode stillDrained(AdminClient client, JsonNode address) throws IOException {
    for (JsonNode each : client.get(NodeRoutes.PATH, Map.of())) {
      if (each.path("address").equals(address) && each.path("state").asText().equals("drained")) {
        return each;
      }
    }
    throw new IOException(address.asText() + " was put back or removed before it was idle");
  }
}
