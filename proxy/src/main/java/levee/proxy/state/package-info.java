/** Keeps the row index and the measured peaks in one file, so that a restart relearns nothing. */
@NullMarked
package levee.proxy.state;

import org.jspecify.annotations.NullMarked;
