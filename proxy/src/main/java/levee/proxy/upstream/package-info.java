/**
 * Connections to nodes: opening them, sending one request at a time, finding where each reply ends,
 * and the pings and queries that Levee sends for itself. It knows nothing of clients.
 */
@NullMarked
package levee.proxy.upstream;

import org.jspecify.annotations.NullMarked;
