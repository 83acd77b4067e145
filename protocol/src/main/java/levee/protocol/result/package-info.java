/** The columns and rows of a query's reply, in both encodings and in exactly Riak's bytes. */
@NullMarked
package levee.protocol.result;

import org.jspecify.annotations.NullMarked;
