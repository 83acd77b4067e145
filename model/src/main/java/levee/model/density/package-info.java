/**
 * How many rows each series holds over time, and which counts to ask for next. Knows nothing of SQL
 * or of memory, and is told the time.
 */
@NullMarked
package levee.model.density;

import org.jspecify.annotations.NullMarked;
