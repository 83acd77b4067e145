package levee.proxy.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import levee.proxy.admin.AdminException;
import levee.proxy.admin.AdminResponse;
import levee.proxy.admin.AdminServer;
import levee.proxy.admin.AdminSettings;
import levee.proxy.admin.Json;
import levee.proxy.config.HostPort;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class OnCallCommandsTest {
  /** It would clear the screen, forge a line, and reverse the text. */
  private static final String SQL = "SELECT '\033[2J\n42 x\u202e\u009b %s'";

  private final AdminServer server =
      new AdminServer(new AdminSettings(new HostPort("127.0.0.1", 0), Optional.empty())).start();

  OnCallCommandsTest() throws IOException {}

  @AfterEach
  void stop() {
    server.close();
  }

  private String run(int exitCode, String... words) {
    StringWriter out = new StringWriter();
    String[] all =
        Stream.concat(Stream.of(words), Stream.of("--admin", server.address().toString()))
            .toArray(String[]::new);
    assertThat(
            Main.commandLine()
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(out))
                .execute(all))
        .as(out::toString)
        .isEqualTo(exitCode);
    return out.toString();
  }

  @Test
  void topKeepsAStatementFromTheTerminal() throws IOException {
    Map<String, Object> query = Map.of("id", "7", "sql", SQL, "age_ms", 1500, "progress", 0.25);
    server.route("GET", "/api/v1/queries", request -> AdminResponse.json(List.of(query)));

    assertThat(run(0, "top").lines())
        .containsExactly(
            "ID  CLIENT  STATE  NODE  PRICE      AGE  READ  STATEMENT",
            "7   -       -      -         -  1.500 s   25%  SELECT '?[2J 42 x?? %s'");
    String json = run(0, "top", "--json");
    assertThat(json).matches("[ -~]+\\R");
    assertThat(Json.MAPPER.readTree(json).get(0).get("sql").asText()).isEqualTo(SQL);
  }

  @Test
  void whyTakesAnIdAsItStandsInTheError() {
    server.route(
        "GET",
        "/api/v1/verdicts/{id}",
        request -> AdminResponse.json(Map.of("id", request.pathParameter("id"))));

    assertThat(run(0, "why", "[id 7173c0bb]")).isEqualToIgnoringWhitespace("id 7173c0bb");
  }

  @Test
  void explainShowsASmallPriceInItsOwnUnitAndNoEmptySeries() {
    server.readOnlyPost(
        "/api/v1/explain",
        request -> AdminResponse.json(Map.of("series", Map.of(), "bytes", 20_797)));

    assertThat(run(0, "explain", "SELECT")).isEqualToIgnoringWhitespace("bytes 20797 (21 kB)");
  }

  @Test
  void digestsPassesItsChoicesOn() {
    server.route(
        "GET",
        "/api/v1/digests",
        request ->
            AdminResponse.json(
                List.of(
                    Map.of(
                        "id",
                        request.parameter("by").orElse("") + request.parameter("sort").orElse(""),
                        "calls",
                        1234))));

    assertThat(run(0, "digests", "--by", "table", "--sort", "rows")).contains("tablerows  1,234");
    assertThat(run(2, "digests", "--sort", "size")).contains("--sort");
  }

  @Test
  void cancelFailsWithTheServersReason() {
    server.route(
        "DELETE",
        "/api/v1/queries/{id}",
        request -> {
          throw new AdminException(409, "sent whole");
        });

    assertThat(run(1, "cancel", "7")).startsWith("levee: sent whole");
  }
}
