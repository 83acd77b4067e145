package levee.proxy.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.TextNode;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Semaphore;
import levee.proxy.admin.AdminServer.Handler;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds a request's handler, and calls it if the caller is allowed and the route has room. */
final class AdminRouter {
  private static final Logger LOG = LoggerFactory.getLogger(AdminServer.class);
  private static final int MAX_PARAMETERS = 1024;
  private static final int MAX_LOGGED_PATH = 300;

  enum Access {
    OPEN,
    READ,
    CHANGE
  }

  private record Route(Handler handler, Access access, Semaphore calls) {}

  private record Match(Map<String, Route> methods, Map<String, String> parameters) {}

  private final Map<String, Map<String, Route>> routes = new ConcurrentHashMap<>();
  private final AdminAuth auth;

  AdminRouter(AdminAuth auth) {
    this.auth = auth;
  }

  void add(String method, String path, Handler handler, Access access) {
    Route route = new Route(handler, access, new Semaphore(AdminServer.MAX_CALLS_PER_ROUTE));
    if (routes.computeIfAbsent(path, p -> new ConcurrentSkipListMap<>()).putIfAbsent(method, route)
        != null) {
      throw new IllegalArgumentException(method + " " + path + " already has a handler");
    }
  }

  /** Blocks until the answer is sent. */
  void answer(HttpRequest http, byte[] body, Channel client) throws IOException {
    Optional<QueryStringDecoder> url = url(http);
    if (url.isEmpty()) {
      HttpUtil.setKeepAlive(http, false);
      AdminResponse.error(400, "the request is not valid HTTP").send(http, client);
      return;
    }
    String path = url.get().path().replaceFirst("(?<=.)/$", "");
    String method = http.method().name();
    Match match = match(path);
    Route route = match.methods().get(method.equals("HEAD") ? "GET" : method);
    if (route == null) {
      noRoute(path, match.methods()).send(http, client);
      return;
    }
    boolean changes = route.access() == Access.CHANGE;
    Optional<AdminResponse> refusal =
        route.access() == Access.OPEN ? Optional.empty() : auth.refusal(http.headers(), changes);
    boolean entered = refusal.isEmpty() && route.calls().tryAcquire();
    try {
      var request = new AdminRequest(url.get().parameters(), match.parameters(), body);
      AdminResponse response =
          entered ? call(route.handler(), request) : refusal.orElseGet(AdminRouter::busy);
      if (changes) {
        logChange(method, path, client, response);
      }
      response.send(http, client);
    } finally {
      if (entered) {
        route.calls().release();
      }
    }
  }

  private Match match(String path) {
    Map<String, Route> exact = routes.get(path);
    if (exact != null && !path.contains("{")) {
      return new Match(exact, Map.of());
    }
    return routes.entrySet().stream()
        .flatMap(
            route ->
                parameters(route.getKey(), path)
                    .map(found -> new Match(route.getValue(), found))
                    .stream())
        .findFirst()
        .orElse(new Match(Map.of(), Map.of()));
  }

  /** Empty if the path is not of this pattern. */
  private static Optional<Map<String, String>> parameters(String pattern, String path) {
    String[] wanted = pattern.split("/", -1);
    String[] given = path.split("/", -1);
    if (wanted.length != given.length) {
      return Optional.empty();
    }
    Map<String, String> found = new HashMap<>();
    for (int i = 0; i < wanted.length; i++) {
      if (wanted[i].startsWith("{")) {
        found.put(wanted[i].substring(1, wanted[i].length() - 1), given[i]);
      } else if (!wanted[i].equals(given[i])) {
        return Optional.empty();
      }
    }
    return Optional.of(found);
  }

  /** The URL's parameters are left out, since they may hold statements and series. */
  private static void logChange(
      String method, String path, Channel client, AdminResponse response) {
    LOG.info(
        "change={} path={} from={} status={}",
        method,
        new TextNode(path.substring(0, Math.min(path.length(), MAX_LOGGED_PATH))),
        client.remoteAddress() instanceof InetSocketAddress from ? from.getHostString() : "unknown",
        response.status());
  }

  private static AdminResponse busy() {
    return AdminResponse.error(503, "too many calls to this route at once; try again")
        .withHeader("Retry-After", "1");
  }

  /** Empty if the request is malformed. A semicolon is part of a value, as it may be of SQL. */
  private static Optional<QueryStringDecoder> url(HttpRequest http) {
    try {
      return http.decoderResult().isSuccess()
          ? Optional.of(new QueryStringDecoder(URI.create(http.uri()), UTF_8, MAX_PARAMETERS, true))
          : Optional.empty();
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  private AdminResponse noRoute(String path, Map<String, Route> methods) {
    if (methods.isEmpty()) {
      return AdminResponse.error(
          404, "no such route; there are " + routes.keySet().stream().sorted().toList());
    }
    String allowed = String.join(", ", methods.keySet());
    return AdminResponse.error(405, path + " takes " + allowed).withHeader("Allow", allowed);
  }

  private static AdminResponse call(Handler handler, AdminRequest request) {
    try {
      return handler.handle(request);
    } catch (Exception e) {
      AdminException error = AdminException.of(e);
      return AdminResponse.error(error.status(), String.valueOf(error.getMessage()));
    }
  }
}
