package levee.proxy.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Semaphore;
import levee.proxy.admin.AdminServer.Handler;

/** Finds a request's handler, and calls it if the caller is allowed and the route has room. */
final class AdminRouter {
  private static final int MAX_PARAMETERS = 1024;

  private record Route(Handler handler, boolean open, Semaphore calls) {}

  private final Map<String, Map<String, Route>> routes = new ConcurrentHashMap<>();
  private final AdminAuth auth;

  AdminRouter(AdminAuth auth) {
    this.auth = auth;
  }

  void add(String method, String path, Handler handler, boolean open) {
    Route route = new Route(handler, open, new Semaphore(AdminServer.MAX_CALLS_PER_ROUTE));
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
    Route route = routes.getOrDefault(path, Map.of()).get(method.equals("HEAD") ? "GET" : method);
    if (route == null) {
      noRoute(path).send(http, client);
      return;
    }
    Optional<AdminResponse> refusal =
        route.open() ? Optional.empty() : auth.refusal(http.headers());
    if (refusal.isPresent()) {
      refusal.get().send(http, client);
    } else if (route.calls().tryAcquire()) {
      try {
        call(route.handler(), new AdminRequest(url.get().parameters(), body)).send(http, client);
      } finally {
        route.calls().release();
      }
    } else {
      AdminResponse.error(503, "too many calls to this route at once; try again")
          .withHeader("Retry-After", "1")
          .send(http, client);
    }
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

  private AdminResponse noRoute(String path) {
    Map<String, Route> methods = routes.get(path);
    if (methods == null) {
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
