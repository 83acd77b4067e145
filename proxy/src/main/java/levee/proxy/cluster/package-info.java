/** Which nodes are up, and which to use next. It is told what happened and does no I/O itself. */
@NullMarked
package levee.proxy.cluster;

import org.jspecify.annotations.NullMarked;
