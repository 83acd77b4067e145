/** River readings, generated or read from a file, and their way into a node. */
@NullMarked
package levee.testbed.rivers;

import org.jspecify.annotations.NullMarked;
