package levee.proxy.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import levee.proxy.config.HostPort;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The admin port. Routes are exact paths, and each request has a thread, so handlers may block. */
public final class AdminServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(AdminServer.class);

  static final int MAX_BODY_BYTES = 1 << 20;

  /** Well under the threads, so that a slow route never keeps a probe or a scrape waiting. */
  static final int MAX_CALLS_PER_ROUTE = 16;

  private static final int THREADS = 64;
  private static final Duration TRANSFER_TIME = Duration.ofSeconds(10);

  /** Answers one route. An {@link AdminException} is its own answer; anything else is a 500. */
  @FunctionalInterface
  public interface Handler {
    AdminResponse handle(AdminRequest request) throws Exception;
  }

  private record Route(Handler handler, boolean open, Semaphore calls) {}

  private final Map<String, Map<String, Route>> routes = new ConcurrentHashMap<>();
  private final AdminAuth access;
  private final HttpServer server;
  private final RequestThreads threads;

  /** Binds at once, and answers from {@link #start}. */
  public AdminServer(AdminSettings settings) throws IOException {
    this(settings, TRANSFER_TIME);
  }

  /** With no token, and so for callers on this machine only. */
  public AdminServer(HostPort address) throws IOException {
    this(new AdminSettings(address, Optional.empty()));
  }

  AdminServer(AdminSettings settings, Duration transferTime) throws IOException {
    HostPort address = settings.address();
    access = new AdminAuth(settings.token());
    try {
      server = HttpServer.create(address.resolve(), 0);
    } catch (IOException e) {
      throw new IOException(
          "cannot open the admin port %s: %s; choose another with --admin"
              .formatted(address, e.getMessage()),
          e);
    }
    threads = new RequestThreads(THREADS, transferTime);
    server.setExecutor(threads);
    server.createContext("/", this::serve);
  }

  /** Adds a route. A GET route also answers HEAD. */
  public AdminServer route(String method, String path, Handler handler) {
    return add(method, path, new Route(handler, false, new Semaphore(MAX_CALLS_PER_ROUTE)));
  }

  /** Adds a GET route that needs no token: a probe, or a page that holds no data. */
  public AdminServer openRoute(String path, Handler handler) {
    return add("GET", path, new Route(handler, true, new Semaphore(MAX_CALLS_PER_ROUTE)));
  }

  private AdminServer add(String method, String path, Route route) {
    if (routes.computeIfAbsent(path, p -> new ConcurrentSkipListMap<>()).putIfAbsent(method, route)
        != null) {
      throw new IllegalArgumentException(method + " " + path + " already has a handler");
    }
    return this;
  }

  public AdminServer start() {
    server.start();
    return this;
  }

  /** The address as bound, with the real port if 0 was asked for. */
  public HostPort address() {
    return HostPort.of(server.getAddress());
  }

  /** Stops listening and interrupts running handlers. */
  @Override
  public void close() {
    server.stop(0);
    threads.close();
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      try {
        AdminRequest request = read(exchange);
        Route route = find(exchange);
        if (!route.open()) {
          access.check(exchange);
        }
        call(route, request, exchange);
      } catch (AdminException e) {
        AdminResponse.error(e).send(exchange);
      }
    }
  }

  private static AdminRequest read(HttpExchange exchange) throws IOException {
    byte[] body = exchange.getRequestBody().readNBytes(MAX_BODY_BYTES + 1);
    if (body.length > MAX_BODY_BYTES) {
      throw new AdminException(413, "the body is over " + MAX_BODY_BYTES + " bytes");
    }
    return new AdminRequest(parameters(exchange.getRequestURI().getRawQuery()), body);
  }

  private static Map<String, String> parameters(@Nullable String query) {
    Map<String, String> parameters = new HashMap<>();
    for (String pair : query == null ? new String[0] : query.split("&", -1)) {
      String[] sides = pair.split("=", 2);
      parameters.put(
          URLDecoder.decode(sides[0], UTF_8),
          sides.length < 2 ? "" : URLDecoder.decode(sides[1], UTF_8));
    }
    return parameters;
  }

  private Route find(HttpExchange exchange) {
    String path = exchange.getRequestURI().getPath().replaceFirst("(?<=.)/$", "");
    Map<String, Route> methods = routes.get(path);
    if (methods == null) {
      throw new AdminException(
          404, "no such route; there are " + routes.keySet().stream().sorted().toList());
    }
    String method = exchange.getRequestMethod();
    Route route = methods.get(method.equals("HEAD") ? "GET" : method);
    if (route == null) {
      String allowed = String.join(", ", methods.keySet());
      exchange.getResponseHeaders().set("Allow", allowed);
      throw new AdminException(405, path + " takes " + allowed);
    }
    return route;
  }

  private void call(Route route, AdminRequest request, HttpExchange exchange) throws IOException {
    if (!route.calls().tryAcquire()) {
      exchange.getResponseHeaders().set("Retry-After", "1");
      throw new AdminException(503, "too many calls to this route at once; try again");
    }
    try {
      threads.stopClock();
      AdminResponse response;
      try {
        response = route.handler().handle(request);
      } catch (Exception e) {
        throw asHttpError(e);
      }
      if (!response.isStream()) {
        threads.startClock();
      }
      response.send(exchange);
    } finally {
      route.calls().release();
    }
  }

  static AdminException asHttpError(Throwable failure) {
    if (failure instanceof AdminException error) {
      return error;
    }
    if ((failure instanceof ExecutionException || failure instanceof CompletionException)
        && failure.getCause() != null) {
      return asHttpError(failure.getCause());
    }
    if (failure instanceof InterruptedException) {
      return new AdminException(503, "Levee is stopping");
    }
    LOG.error("an admin request failed", failure);
    return new AdminException(500, "internal error: " + failure);
  }
}
