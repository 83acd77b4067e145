/**
 * Predicts a scan's rows and price from the row index. It asks Riak for the counts that the index
 * lacks, and feeds the index with the writes and replies that pass.
 */
@NullMarked
package levee.proxy.size;

import org.jspecify.annotations.NullMarked;
