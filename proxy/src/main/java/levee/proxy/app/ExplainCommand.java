package levee.proxy.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code levee explain}: shows the decision of a running Levee. */
@Command(
    name = "explain",
    description = "Ask a running Levee what it would do with a query. It may count the rows first.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class ExplainCommand implements Callable<Integer> {
  private enum Encoding {
    PB,
    TTB
  }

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

  @Mixin private AnswerPrinter printer;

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
    printer.fields(admin.client().post("/api/v1/explain", parameters, body));
    return ExitCode.OK;
  }
}
