/** The closed set of outcomes, the wording of refusals, and their record in metrics and the log. */
@NullMarked
package levee.proxy.verdict;

import org.jspecify.annotations.NullMarked;
