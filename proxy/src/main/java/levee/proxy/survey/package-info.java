/** Counts ranges ahead of time at an operator's request: the admin route and its command. */
@NullMarked
package levee.proxy.survey;

import org.jspecify.annotations.NullMarked;
