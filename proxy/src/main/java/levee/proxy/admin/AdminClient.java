package levee.proxy.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.netty.util.NetUtil;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import levee.proxy.config.HostPort;
import levee.proxy.config.Secret;

/**
 * Calls a running Levee's admin port. An error answer is an {@link AdminException}; no answer is an
 * {@link IOException} whose message is fit to show.
 */
public final class AdminClient {
  private static final Duration CONNECT_TIME = Duration.ofSeconds(5);
  private static final Duration ANSWER_TIME = Duration.ofSeconds(30);
  private static final Duration TIME_BETWEEN_LINES = Duration.ofMinutes(15);

  private final HostPort address;
  private final Optional<Secret> token;
  private final HttpClient http =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .connectTimeout(CONNECT_TIME)
          .build();

  public AdminClient(AdminSettings server) {
    this.address = dialable(server.address());
    this.token = server.token();
  }

  /** The server's own settings may say "every interface", which is no address to connect to. */
  private static HostPort dialable(HostPort address) {
    InetAddress literal = NetUtil.createInetAddressFromIpAddressString(address.host());
    return literal != null && literal.isAnyLocalAddress()
        ? new HostPort("127.0.0.1", address.port())
        : address;
  }

  public JsonNode get(String path, Map<String, String> parameters) throws IOException {
    return json(call("GET", path, parameters, new byte[0], ANSWER_TIME));
  }

  public JsonNode post(String path, Map<String, String> parameters, byte[] body)
      throws IOException {
    return json(call("POST", path, parameters, body, ANSWER_TIME));
  }

  public JsonNode delete(String path) throws IOException {
    return json(call("DELETE", path, Map.of(), new byte[0], ANSWER_TIME));
  }

  /** Any text as one segment of a path. */
  public static String segment(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  /** POSTs to a route that answers with {@link AdminResponse#lines}, and passes each line on. */
  public void stream(String path, Map<String, String> parameters, Consumer<String> lines)
      throws IOException {
    InputStream answer = call("POST", path, parameters, new byte[0], TIME_BETWEEN_LINES);
    try (answer) {
      BufferedReader reader = new BufferedReader(new InputStreamReader(answer, UTF_8));
      for (String line; (line = read(reader::readLine, TIME_BETWEEN_LINES)) != null; ) {
        if (line.startsWith(AdminResponse.STREAM_ERROR)) {
          throw new AdminException(500, line.substring(AdminResponse.STREAM_ERROR.length()));
        }
        lines.accept(line);
      }
    } catch (IOException e) {
      throw new IOException("Levee at " + address + " broke off: " + e.getMessage(), e);
    }
  }

  private InputStream call(
      String method, String path, Map<String, String> parameters, byte[] body, Duration timeout)
      throws IOException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(uri(path + query(parameters)))
            .method(method, HttpRequest.BodyPublishers.ofByteArray(body))
            .timeout(timeout);
    if (token.isPresent()) {
      request.header("Authorization", "Bearer " + token.get().readToken());
    }
    HttpResponse<InputStream> response = send(request.build());
    int status = response.statusCode();
    if (status / 100 == 2) {
      return response.body();
    }
    if (status == 401) {
      response.body().close();
      throw new AdminException(
          status,
          "the admin token is missing or wrong; give LEVEE_ADMIN_TOKEN, --token-file or --config");
    }
    JsonNode error = json(response.body()).get("error");
    if (error == null) {
      throw notLevee("HTTP " + status);
    }
    throw new AdminException(status, error.asText());
  }

  private URI uri(String pathAndQuery) throws IOException {
    InetSocketAddress resolved = address.resolve();
    if (resolved.isUnresolved()) {
      throw new IOException("cannot find the host " + address.host() + "; check --admin");
    }
    URI named = URI.create("http://" + address + pathAndQuery);
    // URI finds no host in a name with an underscore, as Compose makes, and HttpClient needs one.
    HostPort numeric = new HostPort(resolved.getAddress().getHostAddress(), address.port());
    return named.getHost() != null ? named : URI.create("http://" + numeric + pathAndQuery);
  }

  private HttpResponse<InputStream> send(HttpRequest request) throws IOException {
    try {
      return http.send(request, HttpResponse.BodyHandlers.ofInputStream());
    } catch (ConnectException e) {
      throw new IOException(
          "nothing listens at "
              + address
              + "; start 'levee serve', or give its --admin or --config",
          e);
    } catch (ProtocolException e) {
      throw notLevee("not HTTP");
    } catch (IOException e) {
      throw notLevee(e.getMessage() == null ? e.toString() : e.getMessage());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted");
    }
  }

  private JsonNode json(InputStream body) throws IOException {
    try (body) {
      return Json.MAPPER.readTree(read(body::readAllBytes, ANSWER_TIME));
    } catch (JsonProcessingException e) {
      throw notLevee("not JSON");
    }
  }

  /** HttpClient's own timeout ends once the headers have come. */
  private static <T> T read(Callable<T> reading, Duration timeout) throws IOException {
    FutureTask<T> task = new FutureTask<>(reading);
    ForkJoinPool.commonPool().execute(task);
    try {
      return task.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException failure ? failure : new IOException(e);
    } catch (TimeoutException e) {
      throw new HttpTimeoutException("Read timed out");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted");
    }
  }

  private IOException notLevee(String why) {
    return new IOException(
        "no usable answer from %s (%s); is it Levee's admin port?".formatted(address, why));
  }

  private static String query(Map<String, String> parameters) {
    return parameters.entrySet().stream()
        .map(entry -> entry.getKey() + "=" + URLEncoder.encode(entry.getValue(), UTF_8))
        .collect(Collectors.joining("&", parameters.isEmpty() ? "" : "?", ""));
  }
}
