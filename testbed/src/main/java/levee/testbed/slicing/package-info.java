/** Measures what transcoding and slicing save a node, beside a direct connection. */
@NullMarked
package levee.testbed.slicing;

import org.jspecify.annotations.NullMarked;
