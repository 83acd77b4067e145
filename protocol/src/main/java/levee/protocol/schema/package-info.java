/** Tables, their columns and keys, and the values in their cells. Depends on no other package. */
@NullMarked
package levee.protocol.schema;

import org.jspecify.annotations.NullMarked;
