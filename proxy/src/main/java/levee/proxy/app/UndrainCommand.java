package levee.proxy.app;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code levee undrain}: puts a drained node back into service. */
@Command(name = "undrain", description = "Have a running Levee use a drained node again.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class UndrainCommand implements Callable<Integer> {
  @Spec private CommandSpec command;
  @Mixin private NodeArgument node;
  @Mixin private AdminFlag admin;

  @Override
  public Integer call() throws IOException {
    command.commandLine().getOut().println(node.show(node.post(admin.client(), "undrain")));
    return ExitCode.OK;
  }
}
