package levee.proxy.security;

import io.netty.handler.ssl.SslContext;

/**
 * What a client of a secured cluster must pass.
 *
 * @param tls in StartTLS mode: the first write after its handler is added goes out in the clear
 */
public record Door(SslContext tls, Users users) {}
