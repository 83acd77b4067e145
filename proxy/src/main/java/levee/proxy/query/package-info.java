/**
 * The way in for every statement: reads it against its table, has it executed, and records its
 * verdict.
 */
@NullMarked
package levee.proxy.query;

import org.jspecify.annotations.NullMarked;
