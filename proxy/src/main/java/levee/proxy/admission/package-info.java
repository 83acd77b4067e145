/** Connects the ledger to the server: its configuration keys, and its state as metrics. */
@NullMarked
package levee.proxy.admission;

import org.jspecify.annotations.NullMarked;
