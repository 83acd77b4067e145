package levee.testbed.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;
import levee.proxy.config.HostPort;

/** One HTTP connection that sends exactly what it is given, and never resends. */
public final class HttpSocket implements AutoCloseable {
  /** A reply, with its body as it was sent but for the chunks. Header names ignore case. */
  public record Answer(int status, Map<String, String> headers, ByteString body) {
    public String text() {
      return body.toStringUtf8();
    }

    public boolean refused() {
      return status != 200 && text().startsWith("levee: ");
    }
  }

  private static final int READ_TIMEOUT_MS = 30_000;

  private final Socket socket;
  private final InputStream in;

  public HttpSocket(InetSocketAddress address) throws IOException {
    this(new Socket(address.getAddress(), address.getPort()));
  }

  public HttpSocket(Socket socket) throws IOException {
    this.socket = socket;
    socket.setSoTimeout(READ_TIMEOUT_MS);
    socket.setTcpNoDelay(true);
    this.in = new BufferedInputStream(socket.getInputStream());
  }

  public Answer query(String sql, String... headers) throws IOException {
    return ask("POST", "/ts/v1/query", sql, headers);
  }

  public Answer ask(String method, String path, String body, String... headers) throws IOException {
    send(request(method, path, body, headers));
    return read();
  }

  /** Each header is a line, such as {@code Accept: text/csv}. */
  public String request(String method, String path, String body, String... headers) {
    StringJoiner lines = new StringJoiner("\r\n").add(method + " " + path + " HTTP/1.1");
    lines.add("Host: " + HostPort.of((InetSocketAddress) socket.getRemoteSocketAddress()));
    Stream.of(headers).forEach(lines::add);
    return lines.add("Content-Length: " + body.getBytes(UTF_8).length).add("").add(body).toString();
  }

  public void send(String text) throws IOException {
    socket.getOutputStream().write(text.getBytes(UTF_8));
  }

  public Answer read() throws IOException {
    int status = Integer.parseInt(line().split(" ", 3)[1]);
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String line = line(); !line.isEmpty(); line = line()) {
      String[] header = line.split(": *", 2);
      headers.put(header[0], header[1]);
    }
    if (!headers.containsKey("Transfer-Encoding")) {
      return new Answer(
          status, headers, bytes(Integer.parseInt(headers.getOrDefault("Content-Length", "0"))));
    }
    ByteString body = ByteString.EMPTY;
    for (int size = -1; size != 0; line()) {
      size = Integer.parseInt(line(), 16);
      body = body.concat(bytes(size));
    }
    return new Answer(status, headers, body);
  }

  /** Waits for the other side's next byte, and says whether it closed instead. */
  public boolean isClosed() throws IOException {
    return in.read() < 0;
  }

  private ByteString bytes(int count) throws IOException {
    byte[] bytes = new byte[count];
    new DataInputStream(in).readFully(bytes);
    return ByteString.copyFrom(bytes);
  }

  private String line() throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = in.read(); next != '\n'; next = in.read()) {
      if (next < 0) {
        throw new EOFException("the connection was closed");
      }
      line.append((char) next);
    }
    return line.toString().strip();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
