/**
 * Checks Levee's SQL reader and writer against a real node: generated statements go to both, and
 * their verdicts, ranges and rows are compared.
 */
@NullMarked
package levee.testbed.statements;

import org.jspecify.annotations.NullMarked;
