package levee.proxy.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import levee.proxy.config.HostPort;
import levee.proxy.fleet.LedgerSync.Dated;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.ClientSetInfoConfig;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.DefaultJedisSocketFactory;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisSocketFactory;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.exceptions.JedisMovedDataException;
import redis.clients.jedis.exceptions.JedisNoScriptException;
import redis.clients.jedis.util.IOUtils;

/**
 * One instance's connection to Redis. One is enough, since an exchange carries everything that has
 * happened since the last. Only {@link #newToken} and {@link #useTls} are for any thread.
 */
final class RedisLedger implements AutoCloseable {
  private record Request(
      String instance,
      @Nullable String member,
      Map<String, String> reserve,
      Map<String, String> settle) {}

  private static final char TOKEN_MARK = '/';

  private final ObjectMapper json =
      new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
  private final String instance = UUID.randomUUID().toString();
  private final AtomicLong tokens = new AtomicLong();
  private final FleetSettings settings;
  private final List<String> keys;
  private final String script;
  private volatile Optional<SSLSocketFactory> tls;
  private @Nullable Jedis connection;
  private @Nullable String scriptHash;
  private @Nullable String password;

  RedisLedger(FleetSettings settings) throws IOException {
    this.settings = settings;
    this.tls = settings.tls.socketFactory();
    this.keys =
        Stream.of("leases", "settled", "entries")
            .map(key -> "levee:{" + settings.name + "}:" + key)
            .toList();
    try (InputStream text = RedisLedger.class.getResourceAsStream("exchange.lua")) {
      this.script = new String(Objects.requireNonNull(text).readAllBytes(), UTF_8);
    }
  }

  void useTls(Optional<SSLSocketFactory> changed) {
    tls = changed;
  }

  String newToken() {
    return instance + TOKEN_MARK + tokens.incrementAndGet();
  }

  /** A failure leaves it unknown whether Redis has acted. Its message is fit for the log. */
  LedgerSync.Reply send(LedgerSync exchange) throws IOException {
    LedgerEntry.Member member = exchange.member();
    var request =
        new Request(
            instance,
            member == null ? null : json.writeValueAsString(member),
            write(exchange.reserve()),
            write(exchange.settle()));
    List<String> arguments =
        List.of(
            json.writeValueAsString(request),
            Long.toString(TimeUnit.MICROSECONDS.convert(settings.lease)),
            Long.toString(exchange.cursor()));
    try {
      return read((List<?>) runAtOwner(arguments));
    } catch (JedisException e) {
      close();
      throw new IOException(describe(e));
    } catch (JsonProcessingException e) {
      throw new IOException("it holds an entry that Levee cannot read", e);
    }
  }

  /** Makes the exchange of an instance that leaves, which needs all that one that stays does. */
  void probe() throws IOException {
    try {
      send(new LedgerSync(null, Map.of(), Map.of(), 0));
    } catch (IOException e) {
      throw new IOException(
          "cannot use the ledger at " + settings.url + " (" + e.getMessage() + ")", e);
    }
  }

  /**
   * The keys share a slot, so one node of a Redis Cluster has them all, and any other names it.
   * After a failure the search starts again at the configured address.
   */
  private Object runAtOwner(List<String> arguments) throws IOException {
    try {
      return run(arguments);
    } catch (JedisMovedDataException moved) {
      close();
      connection = connect(moved.getTargetNode());
      return run(arguments);
    }
  }

  private Object run(List<String> arguments) throws IOException {
    if (connection == null) {
      HostPort address = settings.url.address();
      connection = connect(new HostAndPort(address.host(), address.port()));
    }
    try {
      if (scriptHash != null) {
        return connection.evalsha(scriptHash, keys, arguments);
      }
    } catch (JedisNoScriptException restarted) {
      scriptHash = null;
    }
    scriptHash = connection.scriptLoad(script);
    return connection.evalsha(scriptHash, keys, arguments);
  }

  private Jedis connect(HostAndPort server) throws IOException {
    LedgerUrl url = settings.url;
    password = settings.password();
    var config =
        DefaultJedisClientConfig.builder()
            .serverDefaultProtocol()
            .clientSetInfoConfig(ClientSetInfoConfig.DISABLED)
            .timeoutMillis((int) settings.timeout.toMillis())
            .user(url.user())
            .password(password)
            .database(url.database())
            .build();
    JedisSocketFactory plain = new DefaultJedisSocketFactory(server, config);
    return new Jedis(url.tls() ? () -> startTls(plain.createSocket(), server) : plain, config);
  }

  /** Jedis's own TLS options take key stores, and not PEM files. */
  private Socket startTls(Socket plain, HostAndPort server) {
    try {
      SSLSocketFactory factory =
          tls.orElseGet(() -> (SSLSocketFactory) SSLSocketFactory.getDefault());
      var socket =
          (SSLSocket) factory.createSocket(plain, server.getHost(), server.getPort(), true);
      SSLParameters parameters = socket.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      socket.setSSLParameters(parameters);
      return socket;
    } catch (IOException e) {
      IOUtils.closeQuietly(plain);
      throw new JedisConnectionException(e);
    }
  }

  /** A server that does not know AUTH quotes its arguments. */
  private String describe(JedisException failure) {
    Throwable cause = failure;
    while (cause.getCause() != null) {
      cause = cause.getCause();
    }
    Throwable[] attempts = cause.getSuppressed();
    String text = String.valueOf((attempts.length > 0 ? attempts[0] : cause).getMessage());
    text = text.replaceFirst("(?s),? with args beginning with.*", "");
    if (text.matches("(?i)ERR unknown command .(script|select).*")) {
      text += "; " + LedgerUrl.NO_SENTINEL;
    } else if (cause instanceof SSLException || cause instanceof GeneralSecurityException) {
      text += "; check ledger.ca_file, and ledger.cert_file if Redis wants a client certificate";
    }
    return password == null || password.isEmpty() ? text : text.replace(password, "***");
  }

  private Map<String, String> write(Map<String, LedgerEntry.Query> queries) throws IOException {
    Map<String, String> texts = new HashMap<>();
    for (var query : queries.entrySet()) {
      texts.put(query.getKey(), json.writeValueAsString(query.getValue()));
    }
    return texts;
  }

  private LedgerSync.Reply read(List<?> reply) throws JsonProcessingException {
    return new LedgerSync.Reply(
        (Long) reply.get(0),
        (Long) reply.get(1),
        (Long) reply.get(2) == 1,
        others(reply.get(3), LedgerEntry.Member.class),
        others(reply.get(3), LedgerEntry.Query.class),
        others(reply.get(4), LedgerEntry.Query.class));
  }

  private <T extends LedgerEntry> List<Dated<T>> others(Object rows, Class<T> kind)
      throws JsonProcessingException {
    List<Dated<T>> entries = new ArrayList<>();
    for (Object each : (List<?>) rows) {
      List<?> row = (List<?>) each;
      String name = (String) row.get(0);
      boolean token = name.indexOf(TOKEN_MARK) >= 0;
      if (!name.startsWith(instance) && token == (kind == LedgerEntry.Query.class)) {
        entries.add(
            new Dated<>(name, (Long) row.get(1), json.readValue((String) row.get(2), kind)));
      }
    }
    return entries;
  }

  /** The next exchange connects again. */
  @Override
  public void close() {
    Jedis open = connection;
    connection = null;
    try {
      if (open != null) {
        open.close();
      }
    } catch (JedisException unflushed) {
      // Jedis closes the socket all the same.
    }
  }
}
