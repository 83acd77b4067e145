/**
 * Riak's HTTP API: recognising statements, which go to {@code query}, passing other requests to a
 * node's HTTP port, and rendering refusals.
 */
@NullMarked
package levee.proxy.door.http;

import org.jspecify.annotations.NullMarked;
