/** Measures large and crowded queries through a new Levee, beside a direct connection. */
@NullMarked
package levee.testbed.slicing;

import org.jspecify.annotations.NullMarked;
