/**
 * Decides from a scan, its size, the policy and the nodes' capacity whether it runs whole, runs in
 * slices or is refused. It sends nothing and changes nothing.
 */
@NullMarked
package levee.proxy.plan;

import org.jspecify.annotations.NullMarked;
