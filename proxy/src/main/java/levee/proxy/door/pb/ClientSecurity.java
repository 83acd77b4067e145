package levee.proxy.door.pb;

import io.netty.handler.ssl.SslContext;
import levee.proxy.cluster.TrustCheck;

/**
 * What a client of a secured cluster must pass.
 *
 * @param tls in StartTLS mode: the first write after its handler is added goes out in the clear
 */
public record ClientSecurity(SslContext tls, TrustCheck users) {}
