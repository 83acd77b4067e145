package levee.proxy.admin;

import java.util.List;
import levee.proxy.config.Config;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The {@code --admin} flag of commands that talk to a running Levee, as a picocli mixin. */
public final class AdminFlag {
  @Option(
      names = "--admin",
      paramLabel = "HOST:PORT",
      description = "Levee's admin port. Default: LEVEE_ADMIN_ADDRESS, or 127.0.0.1:8088.")
  private @Nullable String address;

  public AdminClient client() {
    // People paste the console's address here.
    List<Config.Flag> flags =
        address == null
            ? List.of()
            : List.of(
                new Config.Flag(
                    "--admin", "admin.address", List.of(address.replaceAll("^http://|/$", ""))));
    Config config = Config.load(null, System.getenv(), flags);
    return new AdminClient(AdminSettings.from(config.root().section("admin")).address());
  }
}
