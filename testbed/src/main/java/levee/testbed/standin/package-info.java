/**
 * A simulated Riak TS node, for where no real one can be installed: its connections, its query
 * workers, and its life and death. It knows nothing of Levee's model or proxy.
 */
@NullMarked
package levee.testbed.standin;

import org.jspecify.annotations.NullMarked;
