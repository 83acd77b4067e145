/** A plain blocking client of Riak TS, for experiments. It never retries. */
@NullMarked
package levee.testbed.client;

import org.jspecify.annotations.NullMarked;
