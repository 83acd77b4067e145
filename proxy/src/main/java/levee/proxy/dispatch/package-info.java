/**
 * The only way for a priced request to reach a node: reserve, send, settle, quarantine, and measure
 * the peak.
 */
@NullMarked
package levee.proxy.dispatch;

import org.jspecify.annotations.NullMarked;
