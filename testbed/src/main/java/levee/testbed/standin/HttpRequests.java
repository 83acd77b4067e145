package levee.testbed.standin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.ByteString;
import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import levee.protocol.result.Result;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.Value;
import levee.protocol.sql.SqlException;
import levee.protocol.sql.SqlParser;
import levee.protocol.sql.Statement;
import levee.protocol.wire.Request;
import levee.protocol.wire.RiakError;
import levee.testbed.process.Addresses;
import levee.testbed.standin.store.Rejection;
import levee.testbed.standin.store.Table;

/** Answers one request of Riak's HTTP API: time series, plain objects and the ping. */
final class HttpRequests {
  private static final String JSON = "application/json";
  private static final String SUCCESS = "{\"success\":true}";

  private final HttpExchange exchange;
  private final Machine machine;
  private final RiakVersion version;
  private final Statements statements;
  private final String method;

  HttpRequests(HttpExchange exchange, Machine machine, Statements statements) {
    this.exchange = exchange;
    this.machine = machine;
    this.version = machine.settings().version();
    this.statements = statements;
    this.method = exchange.getRequestMethod();
  }

  void answer() throws IOException, InterruptedException {
    ByteString body = ByteString.readFrom(exchange.getRequestBody());
    List<String> path =
        Stream.of(exchange.getRequestURI().getRawPath().split("/", 0))
            .filter(segment -> !segment.isEmpty())
            .map(segment -> URLDecoder.decode(segment, UTF_8))
            .toList();
    if (path.equals(List.of("ping"))) {
      send(200, "text/html", "OK");
    } else if (path.equals(List.of("ts", "v1", "query"))) {
      query(Request.Query.ofHttp(body).spelledFor(version).sql());
    } else if (path.size() >= 5 && path.subList(0, 3).equals(List.of("ts", "v1", "tables"))) {
      table(path.get(3), path.subList(4, path.size()), body);
    } else if (path.size() == 4 && path.get(0).equals("buckets") && path.get(2).equals("keys")) {
      object(path.get(1), path.get(3), body);
    } else {
      fail(404, "the simulated node has no such route");
    }
  }

  private void query(ByteString sql) throws IOException, InterruptedException {
    if (!method.equals("POST")) {
      fail(405, "Method Not Allowed");
      return;
    }
    try {
      Statement statement = SqlParser.parse(version, sql);
      if (statement instanceof Statement.CreateTable create && exists(create.table())) {
        fail(409, "Table \"%s\" already exists".formatted(create.table()));
      } else {
        Result result = statements.answerInJson(statement, sql);
        send(
            200,
            JSON,
            statement instanceof Statement.CreateTable ? SUCCESS : HttpRows.json(version, result));
      }
    } catch (SqlException e) {
      fail(statusOf(e.riakCode()), String.valueOf(e.getMessage()));
    } catch (Rejection rejection) {
      fail(statusOf(rejection.error().code()), rejection.error().message());
    }
  }

  private static int statusOf(int riakCode) {
    return switch (riakCode) {
      case RiakError.PARSE -> 400;
      case RiakError.TABLE_INACTIVE -> 404;
      case RiakError.TIMEOUT -> 503;
      default -> 500;
    };
  }

  private boolean exists(String table) {
    return machine.database().names().contains(table);
  }

  private void table(String name, List<String> rest, ByteString body) throws IOException {
    if (!exists(name)) {
      fail(404, "Table \"%s\" does not exist".formatted(name));
      return;
    }
    Table table = machine.database().named(name);
    HttpRows rows = new HttpRows(version, table.schema());
    try {
      if (rest.equals(List.of("list_keys"))) {
        String base =
            "http://%s/ts/v1/tables/%s/keys/"
                .formatted(Addresses.format(exchange.getLocalAddress()), name);
        exchange.getResponseHeaders().set("Content-Type", "text/plain");
        exchange.sendResponseHeaders(200, 0);
        for (List<Value> key : table.keys().toList()) {
          exchange.getResponseBody().write((base + rows.path(key) + "\n").getBytes(UTF_8));
        }
      } else if (method.equals("POST")) {
        JsonNode json = new ObjectMapper().readTree(body.newInput());
        List<List<Value>> put = new ArrayList<>();
        (json.isArray() ? json : List.of(json)).forEach(row -> put.add(rows.row(row)));
        table.put(put);
        send(200, JSON, SUCCESS);
      } else {
        List<Value> key = rows.key(rest.subList(1, rest.size()));
        Optional<String> reply =
            method.equals("DELETE")
                ? Optional.of(SUCCESS).filter(done -> table.delete(key))
                : table.get(key).map(rows::json);
        send(
            reply.isPresent() ? 200 : 404,
            reply.isPresent() ? JSON : "text/plain",
            reply.orElse("Key not found"));
      }
    } catch (JsonProcessingException e) {
      fail(400, "Invalid json in body");
    } catch (IllegalArgumentException | Rejection e) {
      fail(400, String.valueOf(e.getMessage()));
    }
  }

  private void object(String bucket, String key, ByteString body) throws IOException {
    KeyValues objects = machine.keyValues();
    Optional<ByteString> value = objects.value(bucket, key);
    if (method.equals("PUT") || method.equals("POST")) {
      objects.store(bucket, key, body);
      exchange.sendResponseHeaders(204, -1);
    } else if (value.isEmpty()) {
      fail(404, "not found\n");
    } else if (method.equals("DELETE")) {
      objects.remove(bucket, key);
      exchange.sendResponseHeaders(204, -1);
    } else {
      send(200, "application/octet-stream", value.get());
    }
  }

  private void fail(int status, String text) throws IOException {
    send(status, "text/plain", text);
  }

  private void send(int status, String type, String text) throws IOException {
    send(status, type, ByteString.copyFromUtf8(text));
  }

  private void send(int status, String type, ByteString body) throws IOException {
    exchange.getResponseHeaders().set("Content-Type", type);
    exchange.sendResponseHeaders(status, body.isEmpty() ? -1 : body.size());
    body.writeTo(exchange.getResponseBody());
  }
}
