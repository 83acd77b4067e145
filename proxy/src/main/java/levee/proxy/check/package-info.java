/**
 * Tries everything that the server depends on, by the server's own means, and says what to fix. It
 * opens no port, changes nothing and scans no rows, so it is safe beside a running Levee.
 */
@NullMarked
package levee.proxy.check;

import org.jspecify.annotations.NullMarked;
