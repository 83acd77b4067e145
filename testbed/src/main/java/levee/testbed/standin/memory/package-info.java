/** The stand-in's memory. It follows measurements of a real node, and never Levee's model. */
@NullMarked
package levee.testbed.standin.memory;

import org.jspecify.annotations.NullMarked;
