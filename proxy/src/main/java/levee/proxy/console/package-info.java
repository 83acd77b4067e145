/** The console's page, and the read-only routes that feed it. */
@NullMarked
package levee.proxy.console;

import org.jspecify.annotations.NullMarked;
