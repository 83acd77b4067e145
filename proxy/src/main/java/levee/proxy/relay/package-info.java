/**
 * Client connections: frames in, one reply out for each, in order. It asks the guard about queries
 * and sends everything through the client's link. A client and its link share one event loop.
 */
@NullMarked
package levee.proxy.relay;

import org.jspecify.annotations.NullMarked;
