package levee.proxy.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/** A request to the admin port, read whole. */
public final class AdminRequest {
  private final Map<String, List<String>> parameters;
  private final Map<String, String> pathParameters;
  private final byte[] body;

  AdminRequest(
      Map<String, List<String>> parameters, Map<String, String> pathParameters, byte[] body) {
    this.pathParameters = pathParameters;
    this.parameters = parameters;
    this.body = body;
  }

  /** A parameter of the URL. The body is never read as a form, whatever its content type. */
  public Optional<String> parameter(String name) {
    return Optional.ofNullable(parameters.get(name)).map(values -> values.get(values.size() - 1));
  }

  /** A parsed parameter. The parser's {@link IllegalArgumentException} becomes a 400. */
  public <T> Optional<T> parameter(String name, Function<String, T> parser) {
    try {
      return parameter(name).map(parser);
    } catch (IllegalArgumentException e) {
      throw new AdminException(400, "bad " + name + ": " + e.getMessage());
    }
  }

  /** What stands in the path where the route has this name in braces. */
  public String pathParameter(String name) {
    return Objects.requireNonNull(pathParameters.get(name), name);
  }

  public byte[] body() {
    return body.clone();
  }

  public String text() {
    return new String(body, UTF_8);
  }
}
