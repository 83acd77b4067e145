package levee.proxy.app;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;
import levee.proxy.admin.AdminClient;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code levee why}: shows one refusal. */
@Command(name = "why", description = "Show why a request was refused.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class WhyCommand implements Callable<Integer> {
  @Parameters(paramLabel = "ID", description = "The id at the end of the client's error.")
  private String id;

  @Mixin private AdminFlag admin;
  @Mixin private AnswerPrinter printer;

  @Override
  public Integer call() throws IOException {
    // People paste it with the brackets that the error has.
    String bare = id.strip().replaceAll("^\\[?id\\s+|]$", "");
    printer.fields(admin.client().get("/api/v1/verdicts/" + AdminClient.segment(bare), Map.of()));
    return ExitCode.OK;
  }
}
