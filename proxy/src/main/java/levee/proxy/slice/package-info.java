/**
 * Replies that Levee assembles itself: a protobuf query asked in TTB, and a query too large for a
 * node asked in slices. Talks to nodes through a client's link; encoding, merging and disk run on
 * the spool's threads.
 */
@NullMarked
package levee.proxy.slice;

import org.jspecify.annotations.NullMarked;
