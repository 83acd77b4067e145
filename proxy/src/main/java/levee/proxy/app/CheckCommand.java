package levee.proxy.app;

import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import levee.proxy.admin.Json;
import levee.proxy.config.ConfigFlags;
import levee.proxy.config.EffectiveSettings;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code levee check}: tries what {@code serve} would need, without serving. */
@Command(
    name = "check",
    description = "Try serve's settings, nodes, grants and Prometheus, and say what to fix.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class CheckCommand implements Callable<Integer> {
  record Report(boolean ok, List<Finding> findings, Map<String, @Nullable Object> settings) {}

  @Spec private CommandSpec command;
  @Mixin private ConfigFlags flags;

  @Option(
      names = "--json",
      description = "Print the findings, and the settings in effect, as JSON.")
  private boolean json;

  @Override
  public Integer call() throws IOException, InterruptedException {
    ServerSettings settings = ServerSettings.from(flags.load(System.getenv()));
    settings.requireComplete();
    List<Finding> findings = Checkup.run(settings);
    boolean ok = findings.stream().noneMatch(finding -> finding.status() == Finding.Status.FAIL);
    PrintWriter out = command.commandLine().getOut();
    if (json) {
      out.println(
          Json.MAPPER.writeValueAsString(new Report(ok, findings, EffectiveSettings.of(settings))));
    } else {
      findings.forEach(
          f -> out.printf("%-4s  %s: %s%n", f.status().label(), f.subject(), f.detail()));
    }
    return ok ? ExitCode.OK : ExitCode.SOFTWARE;
  }
}
