package levee.proxy.door.pb;

import io.netty.handler.codec.haproxy.HAProxyMessage;
import io.netty.handler.codec.haproxy.HAProxyProxiedProtocol;
import java.net.InetSocketAddress;
import levee.proxy.config.Network;

/** Takes a client's true addresses from a balancer's PROXY protocol header. */
final class ProxyHeaders {
  private ProxyHeaders() {}

  /** Releases the header. A balancer's own health check names no client, and changes nothing. */
  static void apply(HAProxyMessage header, Client client) {
    try {
      HAProxyProxiedProtocol protocol = header.proxiedProtocol();
      if (protocol == HAProxyProxiedProtocol.TCP4 || protocol == HAProxyProxiedProtocol.TCP6) {
        client.onProxied(
            Network.address(header.sourceAddress()),
            new InetSocketAddress(
                Network.address(header.destinationAddress()), header.destinationPort()));
      }
    } finally {
      header.release();
    }
  }
}
