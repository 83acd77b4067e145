package levee.proxy.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.HttpRetryException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import levee.proxy.config.HostPort;
import levee.proxy.config.Secret;

/**
 * Calls a running Levee's admin port. An error answer is an {@link AdminException}; no answer is an
 * {@link IOException} whose message is fit to show.
 */
public final class AdminClient {
  private static final int CONNECT_MILLIS = 5_000;
  private static final Duration ANSWER_TIME = Duration.ofSeconds(30);
  private static final Duration TIME_BETWEEN_LINES = Duration.ofMinutes(15);

  private final HostPort address;
  private final Optional<Secret> token;

  public AdminClient(HostPort address) {
    this(new AdminSettings(address, Optional.empty()));
  }

  public AdminClient(AdminSettings server) {
    this.address = server.address();
    this.token = server.token();
  }

  public JsonNode get(String path, Map<String, String> parameters) throws IOException {
    return json(call("GET", path, parameters, new byte[0], ANSWER_TIME));
  }

  public JsonNode post(String path, Map<String, String> parameters, byte[] body)
      throws IOException {
    return json(call("POST", path, parameters, body, ANSWER_TIME));
  }

  /** POSTs to a route that answers with {@link AdminResponse#lines}, and passes each line on. */
  public void stream(String path, Map<String, String> parameters, Consumer<String> lines)
      throws IOException {
    InputStream answer = call("POST", path, parameters, new byte[0], TIME_BETWEEN_LINES);
    try (BufferedReader reader = new BufferedReader(new InputStreamReader(answer, UTF_8))) {
      for (String line = reader.readLine(); line != null; line = reader.readLine()) {
        if (line.startsWith(AdminResponse.STREAM_ERROR)) {
          throw new AdminException(500, line.substring(AdminResponse.STREAM_ERROR.length()));
        }
        lines.accept(line);
      }
    } catch (IOException e) {
      throw new IOException("Levee at " + address + " broke off: " + e.getMessage(), e);
    }
  }

  // HttpURLConnection, since it starts much faster than HttpClient and commands make one call.
  private InputStream call(
      String method, String path, Map<String, String> parameters, byte[] body, Duration patience)
      throws IOException {
    URI uri = URI.create("http://" + address + path + query(parameters));
    HttpURLConnection http = (HttpURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY);
    http.setRequestMethod(method);
    http.setConnectTimeout(CONNECT_MILLIS);
    http.setReadTimeout((int) patience.toMillis());
    http.setInstanceFollowRedirects(false);
    if (token.isPresent()) {
      http.setRequestProperty("Authorization", "Bearer " + token.get().readToken());
    }
    int status;
    try {
      if (method.equals("POST")) {
        http.setDoOutput(true);
        http.setFixedLengthStreamingMode(body.length); // also stops a silent second POST
        try (OutputStream out = http.getOutputStream()) {
          out.write(body);
        }
      }
      status = http.getResponseCode();
    } catch (HttpRetryException e) {
      status = e.responseCode();
    } catch (UnknownHostException e) {
      throw new IOException("cannot find the host " + address.host() + "; check --admin", e);
    } catch (ConnectException e) {
      throw new IOException(
          "nothing listens at " + address + "; start 'levee serve', or give its --admin", e);
    } catch (IOException e) {
      throw notLevee(e.getMessage() == null ? e.toString() : e.getMessage());
    }
    if (status / 100 == 2) {
      return http.getInputStream();
    }
    if (status == HttpURLConnection.HTTP_UNAUTHORIZED) {
      // The JDK drops this answer's body.
      throw new AdminException(
          status, "the admin token is missing or wrong; give LEVEE_ADMIN_TOKEN or --token-file");
    }
    InputStream errorBody = http.getErrorStream();
    JsonNode error = errorBody == null ? null : json(errorBody).get("error");
    if (error == null) {
      throw notLevee(status < 0 ? "not HTTP" : "HTTP " + status);
    }
    throw new AdminException(status, error.asText());
  }

  private JsonNode json(InputStream body) throws IOException {
    try (body) {
      return Json.MAPPER.readTree(body);
    } catch (JsonProcessingException e) {
      throw notLevee("not JSON");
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
