/**
 * What a query costs a node: a regression from its {@link levee.model.cost.Workload} to a {@link
 * levee.model.cost.Price}, fitted to measured peaks. Reads nothing but its own class-path resource.
 */
@NullMarked
package levee.model.cost;

import org.jspecify.annotations.NullMarked;
