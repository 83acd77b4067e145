package levee.proxy.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Optional;
import levee.proxy.admin.AdminResponse;
import levee.proxy.admin.AdminServer;
import levee.proxy.admin.AdminSettings;
import levee.proxy.config.HostPort;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DrainCommandTest {
  record Node(String address, String state, int requests, int queries, boolean idle) {}

  private static AdminResponse busy(String address, String action) {
    String state = action.equals("drain") ? "drained" : "healthy";
    return AdminResponse.json(new Node(address, state, 2, 1, false));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          drain [::1]:8087  | [::1]:8087 is drained, but not idle yet (requests: 2, queries: 1)
          drain a:1 --wait  | a:1 is drained and idle
          drain b:1 --wait  | levee: b:1 was put back or removed before it was idle
          undrain a:1       | a:1 is healthy
          drain a:1 --json  | {"address":"a:1","state":"drained","requests":2,"queries":1,"idle":false}
          """)
  void saysWhetherTheNodeIsIdle(String command, String line) throws IOException {
    var output = new StringWriter();
    try (var levee =
        new AdminServer(new AdminSettings(new HostPort("127.0.0.1", 0), Optional.empty()))) {
      levee
          .route(
              "POST",
              "/api/v1/nodes/{node}/{action}",
              request -> busy(request.pathParameter("node"), request.pathParameter("action")))
          .route(
              "GET",
              "/api/v1/nodes",
              request -> AdminResponse.json(List.of(new Node("a:1", "drained", 0, 0, true))))
          .start();
      var writer = new PrintWriter(output, true);
      Main.commandLine()
          .setOut(writer)
          .setErr(writer)
          .execute((command + " --admin=" + levee.address()).split(" "));
    }

    assertThat(output.toString().lines()).containsExactly(line);
  }
}
