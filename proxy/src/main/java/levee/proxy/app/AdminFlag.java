package levee.proxy.app;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import levee.proxy.admin.AdminClient;
import levee.proxy.admin.AdminSettings;
import levee.proxy.config.Config;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of commands that talk to a running Levee, as a picocli mixin. */
final class AdminFlag {
  private record ClientSettings(AdminSettings admin) {}

  @Option(
      names = "--admin",
      paramLabel = "HOST:PORT",
      description = "Levee's admin port. Default: LEVEE_ADMIN_ADDRESS, or 127.0.0.1:8088.")
  private @Nullable String address;

  @Option(
      names = "--token-file",
      paramLabel = "FILE",
      description = "The admin token, if Levee has one. Default: the value of LEVEE_ADMIN_TOKEN.")
  private @Nullable String tokenFile;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "The server's YAML file, for its admin address and token.")
  private @Nullable Path file;

  AdminClient client() {
    List<Config.Flag> flags = new ArrayList<>();
    if (address != null) {
      // People paste the console's address here.
      String bare = address.replaceAll("^http://|/$", "");
      flags.add(new Config.Flag("--admin", "admin.address", List.of(bare)));
    }
    if (tokenFile != null) {
      flags.add(new Config.Flag("--token-file", "admin.token_file", List.of(tokenFile)));
      flags.add(new Config.Flag("--token-file", "admin.token", List.of())); // hides the variable
    }
    Config config = Config.load(file, System.getenv(), flags);
    return new AdminClient(config.bindPart(ClientSettings.class).admin());
  }
}
