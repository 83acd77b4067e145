/**
 * Repeats the published study: measures random queries on a node, and scores four guards by whether
 * they refuse those whose peak exceeds the headroom. Levee takes part as a process of its own.
 */
@NullMarked
package levee.testbed.evaluation;

import org.jspecify.annotations.NullMarked;
