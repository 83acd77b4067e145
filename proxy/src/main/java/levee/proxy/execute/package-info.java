/**
 * Runs requests to their end: carries out a plan, slices, retries, merges, spools, and feeds the
 * result sink.
 */
@NullMarked
package levee.proxy.execute;

import org.jspecify.annotations.NullMarked;
