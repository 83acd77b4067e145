package levee.proxy.app;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import levee.proxy.app.AnswerPrinter.Column;
import levee.proxy.query.Digests;
import levee.proxy.query.Tally;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code levee digests}: lists what has cost most. */
@Command(
    name = "digests",
    description = "Show what has cost most, by statement form, table or client.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class DigestsCommand implements Callable<Integer> {
  @Option(
      names = "--by",
      paramLabel = "form|table|client",
      description = "What to total by. Default: form.")
  private Digests.By by = Digests.By.FORM;

  @Option(
      names = "--sort",
      paramLabel = "bytes|calls|refusals|rows|time",
      description = "What to rank by. Default: bytes.")
  private Tally.Measure sort = Tally.Measure.BYTES;

  @Option(names = "--limit", paramLabel = "N", description = "How many to show. Default: all.")
  private @Nullable Integer limit;

  @Mixin private AdminFlag admin;
  @Mixin private AnswerPrinter printer;

  @Override
  public Integer call() throws IOException {
    Map<String, String> parameters = new HashMap<>();
    parameters.put("by", by.name().toLowerCase(Locale.ROOT));
    parameters.put("sort", sort.name().toLowerCase(Locale.ROOT));
    if (limit != null) {
      parameters.put("limit", limit.toString());
    }
    List<Column> columns =
        new ArrayList<>(
            List.of(
                Column.text(by == Digests.By.FORM ? "ID" : by.name(), "id"),
                Column.count("CALLS", "calls"),
                Column.count("REFUSED", "refusals"),
                Column.count("WOULD REFUSE", "would_refuse"),
                Column.count("ROWS", "rows"),
                Column.bytes("MEMORY", "bytes"),
                Column.bytes("LARGEST", "max_bytes"),
                Column.seconds("TIME", "time_ms"),
                Column.seconds("LONGEST", "max_time_ms")));
    if (by == Digests.By.FORM) {
      columns.add(Column.text("FORM", "form"));
    }
    printer.table(admin.client().get("/api/v1/digests", parameters), columns, "No statement yet.");
    return ExitCode.OK;
  }
}
