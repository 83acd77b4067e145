package levee.testbed.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import levee.protocol.wire.Encoding;
import levee.testbed.client.RiakConnection;
import levee.testbed.process.LeveeProcess;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The console in a real browser. */
@ExtendWith(Deployment.Shared.class)
class ConsoleIT {
  private static final String MARKUP = "<img src=x onerror=alert(1)><b>bold</b>";

  @Test
  void itGoesFromLockedThroughEmptyToBusyAndKeepsTextAsText(Deployment deployment)
      throws Exception {
    try (Browser browser = new Browser();
        LeveeProcess levee =
            deployment.launch(
                Map.of("LEVEE_ADMIN_TOKEN", "sesame"), "--budget", "100MB", "--mode", "observe")) {
      levee.awaitReady();
      browser.open(levee.admin().url());
      browser.awaitText("body", "Admin token");
      browser.type("#token", "sesame");
      browser.click("#login button");
      browser.awaitText(
          "body",
          "observing",
          "1 of 1 nodes healthy",
          "100 MB headroom",
          "No queries yet.",
          "No series has been counted yet.",
          "SELECT *, protobuf");
      browser.screenshot("console-empty");

      try (var client = new RiakConnection(levee.address())) {
        for (int days = 1; days <= 100; days++) {
          client.query(Encoding.TTB, deployment.select("*", 1 + days % 5)).requireSuccess();
        }
        client.query(Encoding.TTB, deployment.sevenYears()).requireSuccess();
        client
            .query(
                Encoding.TTB, deployment.select("*", 30).replace(deployment.busiest.name(), MARKUP))
            .requireSuccess();
      }
      browser.awaitText("#verdicts", "would refuse", "too large", MARKUP, "admit");
      browser.awaitText("#tables", deployment.table, "102");
      browser.awaitText("#clients", "127.0.0.1");
      browser.awaitText("#series", MARKUP);
      browser.type("#find", deployment.busiest.name() + "\n");
      browser.awaitText("#density", "rows counted");
      browser.type("#sql", deployment.sevenYears());
      browser.click("#explain button");
      browser.awaitText("#explanation", "refuse", deployment.busiest.name(), "would fit");
      browser.screenshot("console-busy");
      assertThat(browser.count("img, b")).isZero();
      assertThat(browser.count("#nodes svg path[d^='M']")).isEqualTo(2);
      assertThat(
              browser
                  .script("return document.documentElement.scrollWidth <= innerWidth")
                  .asBoolean())
          .isTrue();
      assertThat(
              browser.script(
                  "return performance.getEntriesByType('resource').map(each => each.name)"))
          .isNotEmpty()
          .allMatch(url -> url.asText().startsWith(levee.admin().url().toString()));

      browser.click("#only-refusals");
      browser.awaitText("#only-label", "would be refused");
      Awaitility.await()
          .atMost(Deployment.PATIENCE)
          .until(() -> browser.count("#verdicts .admit") == 0);
      levee.handle().destroy();
      browser.awaitText("#trouble", "out of date");
    }
  }
}
