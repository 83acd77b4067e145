/**
 * Teaches the cost model what queries take on this cluster: by watching headroom around clients'
 * queries, and by {@code levee calibrate}, whose own queries pass through admission.
 */
@NullMarked
package levee.proxy.learn;

import org.jspecify.annotations.NullMarked;
