/**
 * The nodes: their health, connections pooled by credential, schemas, the default time zone, and
 * what Riak lets each user do.
 */
@NullMarked
package levee.proxy.cluster;

import org.jspecify.annotations.NullMarked;
