/**
 * Each node's free memory, polled from Prometheus or fixed by a budget. Runs on threads of its own
 * and publishes {@link levee.model.ledger.Headroom} values; it decides nothing.
 */
@NullMarked
package levee.proxy.headroom;

import org.jspecify.annotations.NullMarked;
