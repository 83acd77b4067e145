/**
 * Benchmarks: a direct connection, HAProxy and the packaged Levee under the same checked load, and
 * JMH runs of the hot paths. May touch every other package.
 */
@NullMarked
package levee.testbed.bench;

import org.jspecify.annotations.NullMarked;
