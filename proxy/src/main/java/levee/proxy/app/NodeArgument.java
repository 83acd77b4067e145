package levee.proxy.app;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.Map;
import levee.proxy.admin.AdminClient;
import levee.proxy.admin.NodeRoutes;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What {@code drain} and {@code undrain} share, as a picocli mixin. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class NodeArgument {
  @Parameters(paramLabel = "NODE", description = "The node's HOST:PORT, as in Levee's settings.")
  private String name;

  @Option(names = "--json", description = "Print the API's answer as it is.")
  private boolean json;

  JsonNode post(AdminClient client, String action) throws IOException {
    String path = String.join("/", NodeRoutes.PATH, AdminClient.segment(name), action);
    return client.post(path, Map.of(), new byte[0]);
  }

  String show(JsonNode node) {
    if (json) {
      return node.toString();
    }
    String state = node.path("state").asText();
    String line = node.path("address").asText() + " is " + state;
    if (!state.equals("drained")) {
      return line;
    }
    return node.path("idle").asBoolean()
        ? line + " and idle"
        : "%s, but not idle yet (requests: %s, queries: %s)"
            .formatted(line, node.path("requests"), node.path("queries"));
  }
}
