package levee.proxy.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import levee.proxy.admin.AdminException;
import levee.proxy.admin.AdminResponse;
import levee.proxy.admin.AdminServer;
import levee.proxy.admin.AdminSettings;
import levee.proxy.config.HostPort;
import levee.proxy.config.Secret;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MainTest {
  record Explanation(String sql, String encoding, long fromMs, Long toMs, long bytes) {}

  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  private int run(String... arguments) {
    return Main.commandLine()
        .setOut(new PrintWriter(out, true))
        .setErr(new PrintWriter(err, true))
        .execute(arguments);
  }

  private List<String> errorLines() {
    return err.toString().lines().toList();
  }

  private static AdminServer explaining() throws IOException {
    return new AdminServer(new AdminSettings(new HostPort("127.0.0.1", 0), Optional.empty()))
        .route(
            "POST",
            "/api/v1/explain",
            request -> {
              if (request.text().equals("nonsense")) {
                throw new AdminException(400, "not a\nquery");
              }
              String encoding = request.parameter("encoding").orElse("");
              return AdminResponse.json(
                  new Explanation(request.text(), encoding, 1000, null, 2_500_000));
            })
        .start();
  }

  @Test
  void explainShowsTheAnswerForPeople() throws IOException {
    try (AdminServer levee = explaining()) {
      assertThat(run("explain", "--admin=" + levee.address(), "--encoding=ttb", "SELECT")).isZero();
    }

    assertThat(out.toString().lines().map(line -> line.replaceAll(" +", " ")))
        .containsExactly(
            "sql SELECT",
            "encoding ttb",
            "from_ms 1000 (1970-01-01T00:00:01Z)",
            "bytes 2500000 (2.5 MB)");
  }

  @Test
  void explainShowsTheAnswerForPrograms() throws IOException {
    try (AdminServer levee = explaining()) {
      assertThat(run("explain", "é", "--json", "--admin", "http://" + levee.address())).isZero();
    }

    assertThat(out.toString()).startsWith("{\"sql\":\"é\",").contains("\"to_ms\":null");
  }

  @ParameterizedTest
  @ValueSource(strings = {"explain SELECT", "calibrate SELECT", "survey t --from 2016 --to 2017"})
  void theServersOwnFileGivesItsAddressAndToken(String command, @TempDir Path folder)
      throws IOException {
    var settings = new AdminSettings(new HostPort("127.0.0.1", 0), Optional.of(Secret.of("t0k")));
    try (AdminServer levee = new AdminServer(settings)) {
      levee.route(
          "POST",
          "/api/v1/" + command.split(" ", -1)[0],
          request -> {
            throw new AdminException(409, "let in");
          });
      String yaml = "nodes: [a]\nadmin: {address: '0.0.0.0:%d', token: t0k}\n";
      Path file =
          Files.writeString(
              folder.resolve("levee.yaml"), yaml.formatted(levee.start().address().port()));

      run((command + " --config=" + file).split(" "));
    }

    assertThat(errorLines()).containsExactly("levee: let in");
  }

  @Test
  void anErrorFromTheServerIsOneLine() throws IOException {
    try (AdminServer levee = explaining()) {
      assertThat(run("explain", "--admin=" + levee.address(), "nonsense")).isEqualTo(1);
    }

    assertThat(errorLines()).containsExactly("levee: not a query");
  }

  @Test
  void saysWhenNoLeveeIsRunning() throws IOException {
    HostPort stopped;
    try (AdminServer levee = explaining()) {
      stopped = levee.address();
    }

    assertThat(run("explain", "--admin=" + stopped, "SELECT")).isEqualTo(1);
    assertThat(errorLines()).singleElement().asString().contains("nothing listens at " + stopped);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          explian                 | unknown command 'explian'; did you mean explain
          explain                 | Missing required parameter: 'SQL'; see 'levee explain --help'
          explain --jsno x        | unknown option '--jsno'; did you mean --json?
          explain SELECT * FROM t | unexpected argument '*'
          explain --admin a:b x   | --admin: cannot use 'a:b'
          """)
  void aWrongCommandLineIsOneLine(String arguments, String message) {
    assertThat(run(arguments.split(" "))).isEqualTo(2);
    assertThat(errorLines()).singleElement().asString().startsWith("levee: " + message);
  }

  @Test
  void withoutArgumentsListsTheCommands() {
    assertThat(run()).isEqualTo(2);
    assertThat(err.toString()).contains("explain", "demo", "Exit codes");
  }
}
