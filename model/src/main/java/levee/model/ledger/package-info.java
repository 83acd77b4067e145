/**
 * Whether a priced query may run now, and where: each node's ledger of memory and workers, and the
 * queue in front of them. {@link levee.model.ledger.Admission} is the way in, and its one lock
 * guards every other mutable class here. No I/O and no threads; time is an injected nanosecond
 * clock.
 */
@NullMarked
package levee.model.ledger;

import org.jspecify.annotations.NullMarked;
