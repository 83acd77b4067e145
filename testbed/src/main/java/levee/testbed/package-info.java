/** The command line of the tools that prove Levee. Nothing else depends on this package. */
@NullMarked
package levee.testbed;

import org.jspecify.annotations.NullMarked;
