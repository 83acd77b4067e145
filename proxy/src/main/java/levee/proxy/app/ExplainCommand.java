package levee.proxy.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code levee explain}: shows the decision of a running Levee. */
@Command(
    name = "explain",
    description = "Ask a running Levee what it would do with a query, without running it.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class ExplainCommand implements Callable<Integer> {
  private enum Encoding {
    PB,
    TTB
  }

  @Spec private CommandSpec command;

  @Parameters(paramLabel = "SQL", description = "The query, in quotes; - reads standard input.")
  private String sql;

  @Mixin private AdminFlag admin;

  @Option(
      names = "--encoding",
      paramLabel = "pb|ttb",
      description = "The client's encoding: protobuf or term-to-binary.")
  private @Nullable Encoding encoding;

  @Option(
      names = "--client",
      paramLabel = "ADDRESS",
      description = "The client's IP address, so that its rules apply.")
  private @Nullable String client;

  @Option(names = "--json", description = "Print the API's answer as it is.")
  private boolean json;

  @Override
  public Integer call() throws IOException {
    byte[] body = sql.equals("-") ? System.in.readAllBytes() : sql.getBytes(UTF_8);
    Map<String, String> parameters = new HashMap<>();
    if (encoding != null) {
      parameters.put("encoding", encoding.name().toLowerCase(Locale.ROOT));
    }
    if (client != null) {
      parameters.put("client", client);
    }
    JsonNode answer = admin.client().post("/api/v1/explain", parameters, body);
    PrintWriter out = command.commandLine().getOut();
    if (json) {
      out.println(answer);
    } else {
      answer.properties().stream()
          .filter(field -> !field.getValue().isNull())
          .forEach(field -> out.println(line(field.getKey(), field.getValue())));
    }
    return ExitCode.OK;
  }

  /** Fields are shown by the unit in their name, so a newer server's additions appear too. */
  private static String line(String name, JsonNode value) {
    String text = value.isValueNode() ? value.asText() : value.toString();
    if (value.isNumber() && name.endsWith("bytes")) {
      text += String.format(Locale.ROOT, " (%,.1f MB)", value.asDouble() / 1e6);
    } else if (value.isNumber() && (name.endsWith("from_ms") || name.endsWith("to_ms"))) {
      text += " (" + Instant.ofEpochMilli(value.asLong()) + ")";
    }
    return "%-16s %s".formatted(name, text);
  }
}
