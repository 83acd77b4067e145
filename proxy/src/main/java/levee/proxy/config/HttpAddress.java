package levee.proxy.config;

/** Where to listen for HTTP. As in {@code listen}, the host or the port may be left out. */
public record HttpAddress(HostPort address) {
  private static final int RIAK_HTTP_PORT = 8098;

  public static HttpAddress parse(String text) {
    return new HttpAddress(HostPort.parse(text, RIAK_HTTP_PORT));
  }

  @Override
  public String toString() {
    return address.toString();
  }
}
