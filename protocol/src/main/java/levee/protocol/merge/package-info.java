/**
 * How a SELECT is asked in slices of time, and how their answers make the answer that Riak would
 * have given to the whole. No I/O.
 */
@NullMarked
package levee.protocol.merge;

import org.jspecify.annotations.NullMarked;
