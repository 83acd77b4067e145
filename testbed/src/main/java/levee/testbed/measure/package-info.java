/** What experiments share: a node with a cap, generated rows, and the checks of replies. */
@NullMarked
package levee.testbed.measure;

import org.jspecify.annotations.NullMarked;
