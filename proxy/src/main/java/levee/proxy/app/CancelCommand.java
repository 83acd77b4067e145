package levee.proxy.app;

import java.io.IOException;
import java.util.concurrent.Callable;
import levee.proxy.admin.AdminClient;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code levee cancel}: cancels one query. */
@Command(
    name = "cancel",
    description = "Cancel a waiting or sliced query. One that was sent whole cannot be stopped.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class CancelCommand implements Callable<Integer> {
  @Parameters(paramLabel = "ID", description = "The query's id in 'levee top'.")
  private String id;

  @Mixin private AdminFlag admin;
  @Mixin private AnswerPrinter printer;

  @Override
  public Integer call() throws IOException {
    printer.sentence(
        admin.client().delete("/api/v1/queries/" + AdminClient.segment(id.strip())),
        "Cancelled. Its client has been told, and keeps its connection.");
    return ExitCode.OK;
  }
}
