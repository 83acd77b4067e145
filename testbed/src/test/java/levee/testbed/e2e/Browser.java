package levee.testbed.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import levee.testbed.process.Addresses;
import levee.testbed.process.Child;
import levee.testbed.process.Http;
import levee.testbed.process.Programs;
import org.awaitility.Awaitility;

/** Headless Chromium, driven over the WebDriver protocol. */
final class Browser implements AutoCloseable {
  static final String ENTER = "\uE007";

  private final ObjectMapper json = new ObjectMapper();
  private final Child driver;
  private final Http http;
  private final String session;

  Browser() throws IOException, InterruptedException {
    Programs.require("chromium");
    Programs.require("chromedriver");
    InetSocketAddress address = Addresses.free();
    driver =
        new Child(
            "chromedriver",
            folder -> new ProcessBuilder("chromedriver", "--port=" + address.getPort()));
    http = new Http(address);
    driver.await("listening", () -> http.get("/status").statusCode() == 200);
    List<String> flags =
        new ArrayList<>(
            List.of(
                "--headless",
                "--disable-gpu",
                "--hide-scrollbars",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync"));
    if (System.getProperty("user.name").equals("root")) {
      flags.add("--no-sandbox");
    }
    var options =
        Map.of("binary", Child.onPath("chromium").orElseThrow().toString(), "args", flags);
    var wanted =
        Map.of("capabilities", Map.of("alwaysMatch", Map.of("goog:chromeOptions", options)));
    session = "/session/" + post("/session", wanted).get("sessionId").asText();
  }

  void open(URI url) throws IOException, InterruptedException {
    post(session + "/url", Map.of("url", url.toString()));
  }

  /** The text that a person sees in the first element that matches. */
  String text(String selector) throws IOException, InterruptedException {
    return script("return document.querySelector(arguments[0])?.innerText ?? ''", selector)
        .asText();
  }

  int count(String selector) throws IOException, InterruptedException {
    return script("return document.querySelectorAll(arguments[0]).length", selector).asInt();
  }

  void awaitText(String selector, String... parts) {
    Awaitility.await()
        .atMost(Deployment.PATIENCE)
        .untilAsserted(() -> assertThat(text(selector)).contains(parts));
  }

  /** Waits until a JavaScript expression is true. */
  void awaitTrue(String expression) {
    Awaitility.await(expression)
        .atMost(Deployment.PATIENCE)
        .until(() -> script("return Boolean(" + expression + ")").asBoolean());
  }

  /** Replaces a field's text. */
  void fill(String selector, String text) throws IOException, InterruptedException {
    post(element(selector) + "/clear", Map.of());
    type(selector, text);
  }

  /** Focuses the element, and sends it keys. */
  void type(String selector, String text) throws IOException, InterruptedException {
    post(element(selector) + "/value", Map.of("text", text));
  }

  void click(String selector) throws IOException, InterruptedException {
    post(element(selector) + "/click", Map.of());
  }

  JsonNode script(String body, Object... arguments) throws IOException, InterruptedException {
    return post(session + "/execute/sync", Map.of("script", body, "args", arguments));
  }

  /** Sets the page's size, which can be narrower than Chromium lets a window be. */
  void resize(int width, int height) throws IOException, InterruptedException {
    var size = Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false);
    devTools("Emulation.setDeviceMetricsOverride", size);
  }

  /**
   * Saves a picture of the whole page under {@code target/screenshots}, for a person to look at.
   */
  void screenshot(String name) throws IOException, InterruptedException {
    script("scrollTo(0, 0)");
    String png =
        devTools("Page.captureScreenshot", Map.of("captureBeyondViewport", true))
            .get("data")
            .asText();
    Path folder = Files.createDirectories(Path.of("target", "screenshots"));
    Files.write(folder.resolve(name + ".png"), Base64.getDecoder().decode(png));
  }

  private JsonNode devTools(String command, Map<String, ?> parameters)
      throws IOException, InterruptedException {
    return post(session + "/goog/cdp/execute", Map.of("cmd", command, "params", parameters));
  }

  private String element(String selector) throws IOException, InterruptedException {
    JsonNode found = post(session + "/element", Map.of("using", "css selector", "value", selector));
    return session + "/element/" + found.elements().next().asText();
  }

  private JsonNode post(String path, Object body) throws IOException, InterruptedException {
    var answer = http.post(path, json.writeValueAsString(body));
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    return json.readTree(answer.body()).get("value");
  }

  @Override
  public void close() {
    driver.handle().descendants().forEach(ProcessHandle::destroyForcibly);
    driver.close();
  }
}
