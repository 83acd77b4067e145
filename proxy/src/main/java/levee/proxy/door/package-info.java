/**
 * What the doors share: accepting clients, the limits on them, and the caps on requests that have
 * no price.
 */
@NullMarked
package levee.proxy.door;

import org.jspecify.annotations.NullMarked;
