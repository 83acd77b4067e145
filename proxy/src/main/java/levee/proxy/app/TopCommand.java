package levee.proxy.app;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import levee.proxy.app.AnswerPrinter.Column;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

/** {@code levee top}: lists the queries under way. */
@Command(name = "top", description = "Show the queries that are running and waiting.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class TopCommand implements Callable<Integer> {
  private static final List<Column> COLUMNS =
      List.of(
          Column.text("ID", "id"),
          Column.text("CLIENT", "client"),
          Column.text("STATE", "state"),
          Column.text("NODE", "node"),
          Column.bytes("PRICE", "predicted_bytes"),
          Column.seconds("AGE", "age_ms"),
          Column.percent("READ", "progress"),
          Column.text("STATEMENT", "sql"));

  @Mixin private AdminFlag admin;
  @Mixin private AnswerPrinter printer;

  @Override
  public Integer call() throws IOException {
    printer.table(
        admin.client().get("/api/v1/queries", Map.of()),
        COLUMNS,
        "No query is running or waiting.");
    return ExitCode.OK;
  }
}
