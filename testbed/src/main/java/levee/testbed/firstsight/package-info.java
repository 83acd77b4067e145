/** Measures what a new Levee, at its default settings, does with series that it has never seen. */
@NullMarked
package levee.testbed.firstsight;

import org.jspecify.annotations.NullMarked;
