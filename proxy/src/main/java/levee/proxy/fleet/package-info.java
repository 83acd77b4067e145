/**
 * Several Levees before one cluster: each records its large reservations in Redis, and tells its
 * admission of the others'. All I/O is on this package's own two threads. Without a ledger URL only
 * the settings are loaded.
 */
@NullMarked
package levee.proxy.fleet;

import org.jspecify.annotations.NullMarked;
