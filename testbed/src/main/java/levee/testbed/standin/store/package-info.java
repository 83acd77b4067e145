/** The stand-in's tables, and what a SELECT makes of their rows. No I/O and no time. */
@NullMarked
package levee.testbed.standin.store;

import org.jspecify.annotations.NullMarked;
