/**
 * The storm: hundreds of clients mix small and large queries against one node of limited memory,
 * through Levee or through a plain balancer. It sees only what clients and the node's memory show.
 */
@NullMarked
package levee.testbed.storm;

import org.jspecify.annotations.NullMarked;
