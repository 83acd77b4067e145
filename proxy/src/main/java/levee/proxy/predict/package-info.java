/**
 * From a scan to its rows and its price. Asks Riak for the counts that the density index lacks, and
 * feeds the index with the writes and replies that pass.
 */
@NullMarked
package levee.proxy.predict;

import org.jspecify.annotations.NullMarked;
